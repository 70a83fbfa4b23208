#include "formats/cells/load_format.h"
#include "formats/record_reader.h"
#include "fuzz/fuzzer.h"
#include "io/line_reader.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

void Load(std::string_view text, const formats::LoadOptions& options) {
  const auto read = [&text](std::span<char> buffer, const std::stop_token& /*stop*/) {
    const size_t count = text.copy(buffer.data(), buffer.size());
    text.remove_prefix(count);
    return count;
  };
  std::unique_ptr<formats::LoadFormat> format;
  for (const io::Line& line : Stream(io::ReadLines(read, {}))) {
    if (!format) format = formats::LoadFormat::Detect(line.text, options);
    std::vector<CellView> cells;
    Expect(!format->Parse(line.text, cells) || cells.empty());
    for (const CellView& cell : cells) Expect(!Cell::CopyOf(cell).row.empty());
  }
}

void Import(const std::unique_ptr<formats::RecordReader>& records) {
  while (records->Next()) {
    for (const formats::RecordReader::Field& field : records->fields()) {
      Expect(!records->columns().at(field.column).empty());
    }
  }
}

}  // namespace
}  // namespace colonnade::test

// The files of LOAD DATA and of `colonnade import`. The input's length picks the options.
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace colonnade;
  static const test::TempDirectory directory;
  const std::string_view input = test::TextOf(data, size);
  formats::LoadOptions load;
  if (size % 2 == 0) load.key_columns = {"%05a", "b"};
  if (size % 3 == 0) load.timestamp_column = "t";
  if (size % 5 == 0) load.separator = ',';
  if (size % 7 == 0) load.dialect = hql::Dialect::kHypertable;
  test::ErrorOf([&] { test::Load(input, load); });

  formats::RecordOptions file{
      .path = directory / "input", .keep_spaces = size % 2 == 0, .short_rows = size % 3 == 0};
  if (size % 5 == 0) file.escape = '\\';
  if (size % 7 == 0) file.columns = {"a", "b"};
  test::WriteFile(file.path, input);
  test::ErrorOf([&] {
    const formats::RecordFormat format =
        input.starts_with('{') ? formats::RecordFormat::kJsonLines : formats::RecordFormat::kCsv;
    test::Import(formats::NewRecordReader(format, file, {}));
  });
  return 0;
}
