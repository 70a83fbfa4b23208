#include "import/source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "formats/pivot.h"
#include "import/decoded_reader.h"
#include "io/failure.h"
#include "model/text.h"

namespace colonnade::import {

using formats::kRowColumn;

Source::Source(const ImportOptions& options, int passes) : options_(options), passes_(passes) {
  if (!options.decoded) format_ = formats::DetectFormat(options.file);
}

std::vector<std::string> Source::ForEach(
    absl::FunctionRef<void(const formats::RecordReader&)> use) {
  constexpr int64_t kRecordsPerReport = 1024;
  const std::unique_ptr<formats::RecordReader> records = Open();
  const io::InputFile* const file = records->file();
  const int64_t size = file != nullptr ? file->size() : 0;
  for (int64_t number = 1; records->Next(); ++number) {
    use(*records);
    if (number % kRecordsPerReport != 0 || !options_.on_progress) continue;
    const int64_t offset = file != nullptr ? file->offset() : 0;
    options_.on_progress({number, offset, passes_done_ * size + offset, passes_ * size});
  }
  ++passes_done_;
  return records->columns();
}

std::optional<std::vector<std::string>> Source::PlainHeader() {
  const std::unique_ptr<formats::RecordReader> records = Open();
  if (!records->knows_all_columns() || records->allows_decimal_commas()) return std::nullopt;
  return records->columns();
}

std::unique_ptr<formats::RecordReader> Source::Open() {
  if (options_.decoded) return NewDecodedReader(*options_.decoded);
  formats::RecordOptions file = options_.file;
  file.normalizes_all_names = !options_.family.empty();
  return formats::NewRecordReader(
      format_, file, std::exchange(has_opened_, true) ? formats::NoteHandler() : options_.on_note);
}

void Source::Note(const std::string& text) const {
  if (options_.on_note) options_.on_note(text);
}

std::optional<size_t> FindColumn(const std::vector<std::string>& columns, std::string_view name) {
  auto found = std::ranges::find(columns, name);
  if (found == columns.end())
    found = std::ranges::find(columns, formats::NormalName(name), formats::NormalName);
  return found == columns.end() ? std::nullopt : std::optional<size_t>(found - columns.begin());
}

size_t ColumnOfFlag(const std::vector<std::string>& columns, std::string_view flag,
                    std::string_view name) {
  if (const std::optional<size_t> found = FindColumn(columns, name)) return *found;
  throw Error(Code::kInvalidArgument,
              fmt::format("{} {} is none of the columns: {}", flag, Quoted(name),
                          Quoted(fmt::to_string(fmt::join(columns, ", ")))));
}

std::optional<size_t> FindNamedKey(const std::vector<std::string>& columns) {
  const std::optional<size_t> row = FindColumn(columns, kRowColumn);
  return row ? row : FindColumn(columns, "id");
}

void RefuseLinesOfCells(const std::vector<std::string>& columns) {
  constexpr std::string_view kCellFields[] = {kRowColumn, "column", "value"};
  const auto is_cell_field = [&](const std::string& name) {
    return std::ranges::count(kCellFields, name) != 0 || name == "timestamp" ||
           name == "revision" || name == "deletes";
  };
  if (std::ranges::search(columns, kCellFields).empty() ||
      !std::ranges::all_of(columns, is_cell_field))
    return;
  throw Error(Code::kBadLoadFile,
              "the file has a cell a line, and not a row: move cells with DUMP TABLE and LOAD "
              "DATA, or give --key row if \"column\" and \"value\" are columns");
}

void RefuseEmptyKey(int64_t line, std::string_view column) {
  io::FailAtLine(line,
                 fmt::format("its key {} is empty: choose another --key, or give --number-rows",
                             Quoted(column)));
}

}  // namespace colonnade::import
