#include "formats/csv/csv_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "formats/csv/field_splitter.h"
#include "formats/csv/layout.h"
#include "io/failure.h"
#include "model/text.h"

namespace colonnade::formats {
namespace {

class CsvReader final : public TextRecordReader {
 public:
  CsvReader(const RecordOptions& options, const NoteHandler& on_note)
      : TextRecordReader(options),
        options_(options),
        layout_(FindCsvLayout(options)),
        splitter_(input_, layout_.delimiter, options_) {
    for (const int64_t line : layout_.titles) {
      if (on_note) on_note(fmt::format("Skipped line {} as a title", line));
    }
    // What is skipped need not even be well quoted.
    input_.SkipTo(layout_.first_line);
    if (options_.columns.empty() || options_.header_line) ReadHeader();
    NameColumns();
  }

  bool allows_decimal_commas() const override { return layout_.delimiter == ';'; }
  bool knows_all_columns() const override { return true; }

  bool Next() override {
    if (!splitter_.Next()) return false;
    const bool is_first = std::exchange(line_, splitter_.line()) == 0;
    std::vector<SplitField>& values = splitter_.fields();
    if (values.size() < columns_.size() && !options_.short_rows) {
      splitter_.Fail(
          fmt::format("it has {} of the {} fields of {}", values.size(), columns_.size(),
                      SourceOfNames()),
          "give --short-rows if the last ones are left out when empty, or --header-line if the "
          "header is on another line");
    }
    if (columns_.size() > 1 && values == header_)
      io::FailAtLine(line_, "it repeats the header: remove it");
    if (is_first && header_.empty() && NamesColumns(values)) {
      io::FailAtLine(
          line_,
          fmt::format("it repeats --columns: leave that out, or give --header-line {} too", line_));
    }
    size_t count = 0;
    for (size_t column = 0; column < values.size(); ++column) {
      auto& [text, is_quoted] = values[column];
      const bool is_named = column < columns_.size() && !columns_[column].empty();
      const bool is_value = !text.empty() || (is_named && is_quoted && !quotes_everything_);
      if (!is_value) continue;
      if (!is_named) {
        splitter_.Fail(
            fmt::format("field {}, {}, has no name in {}", column + 1, Quoted(text),
                        SourceOfNames()),
            "quote a value that holds the delimiter, give --header-line if the header is on "
            "another line, or name every field with --columns");
      }
      // The strings are exchanged, so that both sides keep their capacity.
      Field& field = count < fields_.size() ? fields_[count] : fields_.emplace_back();
      field.column = column;
      field.value.swap(text);
      ++count;
    }
    fields_.resize(count);
    return true;
  }

 private:
  void ReadHeader() {
    if (!splitter_.Next()) {
      throw Error(Code::kBadLoadFile, "the file has no header, nor anything else");
    }
    header_ = splitter_.fields();
    header_line_ = splitter_.line();
    quotes_everything_ = header_.front().is_quoted;
  }

  void NameColumns() {
    std::vector<std::string> spellings = options_.columns;
    if (spellings.empty()) {
      for (const SplitField& field : header_) spellings.push_back(field.text);
    }
    NoteFirstColumn(spellings.front());
    std::map<std::string, size_t> positions;
    for (const std::string& spelling : spellings) {
      const std::string& name = columns_.emplace_back(NameOf(spelling));
      if (!name.empty() && !positions.emplace(name, columns_.size()).second) {
        throw Error(Code::kBadLoadFile,
                    fmt::format("columns {} and {} of {} are both {}: rename one, or give "
                                "--header-line if the header is on another line",
                                positions[name], columns_.size(), SourceOfNames(), Quoted(name)));
      }
    }
    // A data frame's index is saved without a name.
    if (columns_.front().empty() && !positions.contains("row")) columns_.front() = "row";
    while (columns_.size() > 1 && columns_.back().empty()) columns_.pop_back();
  }

  // Returns whether the values are the names of the columns, and so a header.
  bool NamesColumns(const std::vector<SplitField>& values) const {
    return std::ranges::equal(values, columns_, {},
                              [this](const SplitField& field) { return NameOf(field.text); });
  }

  // Returns, for a message, what has named the columns.
  std::string SourceOfNames() const {
    return options_.columns.empty() ? fmt::format("the header on line {}", header_line_)
                                    : "--columns";
  }

  const RecordOptions options_;
  const CsvLayout layout_;
  FieldSplitter splitter_;
  std::vector<SplitField> header_;  // Empty if the file has none.
  int64_t header_line_ = 0;
  // A program that quotes even its header writes "" for a missing value. Others mean an empty one.
  bool quotes_everything_ = false;
};

}  // namespace

std::unique_ptr<RecordReader> NewCsvReader(const RecordOptions& options,
                                           const NoteHandler& on_note) {
  return std::make_unique<CsvReader>(options, on_note);
}

}  // namespace colonnade::formats
