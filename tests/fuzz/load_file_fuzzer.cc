#include "fuzz/fuzzer.h"
#include "hql/formats/load_format.h"
#include "import/records.h"
#include "io/line_reader.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

void Load(std::string_view text, const hql::LoadOptions& options) {
  const auto read = [&text](std::span<char> buffer, const std::stop_token& /*stop*/) {
    const size_t count = text.copy(buffer.data(), buffer.size());
    text.remove_prefix(count);
    return count;
  };
  std::unique_ptr<hql::LoadFormat> format;
  for (const io::Line& line : Stream(io::ReadLines(read, {}))) {
    if (!format) format = hql::LoadFormat::Detect(line.text, options);
    std::vector<CellView> cells;
    Expect(!format->Parse(line.text, cells) || cells.empty());
    for (const CellView& cell : cells) Expect(!Cell::CopyOf(cell).row.empty());
  }
}

void Import(const std::unique_ptr<import::Records>& records) {
  while (records->Next()) {
    for (const import::Records::Field& field : records->fields()) {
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
  hql::LoadOptions load;
  if (size % 2 == 0) load.key_columns = {"%05a", "b"};
  if (size % 3 == 0) load.timestamp_column = "t";
  if (size % 5 == 0) load.separator = ',';
  if (size % 7 == 0) load.dialect = hql::Dialect::kHypertable;
  test::ErrorOf([&] { test::Load(input, load); });

  import::FileOptions file{
      .path = directory / "input", .keep_spaces = size % 2 == 0, .short_rows = size % 3 == 0};
  if (size % 5 == 0) file.escape = '\\';
  if (size % 7 == 0) file.columns = {"a", "b"};
  test::WriteFile(file.path, input);
  test::ErrorOf([&] {
    test::Import(input.starts_with('{') ? import::ReadJsonLines(file)
                                        : import::ReadDelimited(file, {}));
  });
  return 0;
}
