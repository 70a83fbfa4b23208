#include "formats/csv/csv_writer.h"

#include <fmt/core.h>

#include <algorithm>

#include "colonnade/error.h"
#include "formats/csv/formula_guard.h"
#include "io/spool_file.h"
#include "model/text.h"

namespace colonnade::formats {
namespace {

constexpr size_t kMaxColumns = 16'384;  // As in a spreadsheet.

// Quotes also keep the reader from trimming a value, or taking an empty one for missing.
bool NeedsQuotes(std::string_view text) {
  // Some spreadsheets split at other delimiters than the comma.
  return text.empty() || text.find_first_of(",;|\t\"\r\n") != std::string_view::npos ||
         Trimmed(text).size() != text.size();
}

void AppendField(std::string_view text, bool guards, bool always_quotes, std::string& line) {
  const bool is_guarded = guards && NeedsFormulaGuard(text);
  const bool is_quoted = always_quotes || is_guarded || NeedsQuotes(text);
  if (is_quoted) line += '"';
  if (is_guarded) line += kFormulaGuard;
  for (const char c : text) line.append(c == '"' ? 2 : 1, c);
  if (is_quoted) line += '"';
}

// The header must name every column, so until those are known the rows wait in a file.
class CsvWriter final : public RowWriter {
 public:
  CsvWriter(io::Sink& sink, const ExpectedColumns& expected, bool guards_formulas)
      : sink_(sink), guards_formulas_(guards_formulas), columns_(expected.columns, kMaxColumns) {
    if (!expected.is_complete) {
      spool_.emplace("the temporary file for CSV");
      return;
    }
    for (const OutputColumn& column : expected.columns) columns_.NumberOf(column);
    WriteHeader();
  }

  void Put(const OutputColumn& column, Field value) override {
    const std::optional<size_t> number = columns_.NumberOf(column);
    if (!number) {
      throw Error(Code::kLimitExceeded,
                  fmt::format("CSV has at most {} columns: say SELECT CELLS, or use --format jsonl",
                              kMaxColumns));
    }
    row_.resize(std::max(row_.size(), *number + 1));
    row_[*number] = value;
  }

  void EndRow() override {
    const Fields fields(row_.begin(), row_.end());
    if (spool_) {
      std::string packed;
      PackFields(fields, packed);
      spool_->Write(packed);
    } else {
      WriteRow(fields);
    }
    row_.clear();
  }

  std::string Finish() override {
    if (!spool_) return {};
    spool_->Rewind();
    WriteHeader();
    Fields fields;
    for (std::string packed; spool_->Read(packed);) {
      UnpackFields(packed, fields);
      WriteRow(fields);
    }
    return {};
  }

 private:
  void WriteHeader() {
    shown_ = columns_.Shown();
    WriteLine([](const auto& shown) -> Field { return shown.first.name; }, /*quotes_first=*/false);
  }

  void WriteRow(const Fields& fields) const {
    const auto field_of = [&](const auto& shown) {
      return shown.second < fields.size() ? fields[shown.second] : Field();
    };
    // Quotes tell a row that starts like the header from a repeated header.
    WriteLine(field_of, /*quotes_first=*/field_of(shown_.front()) == shown_.front().first.name);
  }

  template <class FieldOf>
  void WriteLine(FieldOf field_of, bool quotes_first) const {
    std::string line;
    for (const auto& shown : shown_) {
      const bool is_first = &shown == shown_.data();
      if (!is_first) line += ',';
      if (const Field field = field_of(shown)) {
        AppendField(*field, guards_formulas_, is_first && quotes_first, line);
      }
    }
    sink_.Write(line.empty() ? "\"\"\n" : line + "\n");  // Readers skip a blank line.
  }

  io::Sink& sink_;
  const bool guards_formulas_;
  ColumnNumbers columns_;
  std::optional<io::SpoolFile> spool_;
  std::vector<std::pair<OutputColumn, size_t>> shown_;
  std::vector<std::optional<std::string>> row_;  // The current row, by column number.
};

}  // namespace

std::unique_ptr<RowWriter> NewCsvWriter(io::Sink& sink, const ExpectedColumns& expected,
                                        bool guards_formulas) {
  return std::make_unique<CsvWriter>(sink, expected, guards_formulas);
}

}  // namespace colonnade::formats
