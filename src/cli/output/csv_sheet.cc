#include <fmt/core.h>

#include <cstdio>
#include <cstring>

#include "cli/output/sheet.h"
#include "colonnade/error.h"
#include "import/formula_guard.h"
#include "model/text.h"

namespace colonnade::cli {
namespace {

constexpr size_t kMaxColumns = 16'384;  // As in a spreadsheet.

// Quotes also keep `colonnade import` from trimming a value, or taking an empty one for missing.
bool NeedsQuotes(std::string_view text) {
  // Some spreadsheets split at other delimiters than the comma.
  return text.empty() || text.find_first_of(",;|\t\"\r\n") != std::string_view::npos ||
         Trimmed(text).size() != text.size();
}

void AppendField(std::string_view text, bool guards, bool always_quotes, std::string& line) {
  const bool is_guarded = guards && import::NeedsFormulaGuard(text);
  const bool is_quoted = always_quotes || is_guarded || NeedsQuotes(text);
  if (is_quoted) line += '"';
  if (is_guarded) line += import::kFormulaGuard;
  for (const char c : text) line.append(c == '"' ? 2 : 1, c);
  if (is_quoted) line += '"';
}

// A temporary file of strings, written and then read.
class Spool {
 public:
  Spool() { Check(file_ != nullptr); }

  void Write(std::string_view bytes) {
    const size_t size = bytes.size();
    Check(std::fwrite(&size, sizeof size, 1, file_.get()) == 1 &&
          std::fwrite(bytes.data(), 1, size, file_.get()) == size);
  }
  void Rewind() { Check(std::fseek(file_.get(), 0, SEEK_SET) == 0); }
  bool Read(std::string& bytes) {
    size_t size = 0;
    const bool found = std::fread(&size, sizeof size, 1, file_.get()) == 1;
    bytes.resize(size);
    Check(std::fread(bytes.data(), 1, size, file_.get()) == size && std::ferror(file_.get()) == 0);
    return found;
  }

 private:
  static void Check(bool succeeded) {
    if (!succeeded) {
      throw Error(Code::kIoError,
                  fmt::format("the temporary file for CSV: {}", std::strerror(errno)));
    }
  }

  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), std::fclose};
};

// The header must name every column, so until those are known the lines wait in a file.
class CsvSheet final : public Sheet {
 public:
  CsvSheet(const Output& output, const SheetLayout& layout)
      : output_(output), columns_(layout, kMaxColumns) {
    if (!layout.is_complete) {
      spool_.emplace();
      return;
    }
    for (const SheetColumn& column : layout.expected) columns_.NumberOf(column);
    PrintHeader();
  }

  void Put(const SheetColumn& column, Field value) override {
    const std::optional<size_t> number = columns_.NumberOf(column);
    if (!number) {
      throw Error(Code::kLimitExceeded,
                  fmt::format("CSV has at most {} columns: say SELECT CELLS, or use --format jsonl",
                              kMaxColumns));
    }
    line_.resize(std::max(line_.size(), *number + 1));
    line_[*number] = value;
  }

  void EndLine() override {
    const Fields fields(line_.begin(), line_.end());
    if (spool_) {
      std::string packed;
      PackFields(fields, packed);
      spool_->Write(packed);
    } else {
      PrintLine(fields);
    }
    line_.clear();
  }

  std::string Finish() override {
    if (!spool_) return {};
    spool_->Rewind();
    PrintHeader();
    Fields fields;
    for (std::string packed; spool_->Read(packed); PrintLine(fields)) UnpackFields(packed, fields);
    return {};
  }

 private:
  void PrintHeader() {
    shown_ = columns_.Shown();
    Print([](const auto& shown) -> Field { return shown.first.name; }, /*quotes_first=*/false);
  }

  void PrintLine(const Fields& fields) const {
    const auto field_of = [&](const auto& shown) {
      return shown.second < fields.size() ? fields[shown.second] : Field();
    };
    // Quotes tell a line that starts like the header from a repeated header.
    Print(field_of, /*quotes_first=*/field_of(shown_.front()) == shown_.front().first.name);
  }

  template <class FieldOf>
  void Print(FieldOf field_of, bool quotes_first) const {
    std::string line;
    for (const auto& shown : shown_) {
      const bool is_first = &shown == shown_.data();
      if (!is_first) line += ',';
      if (const Field field = field_of(shown)) {
        AppendField(*field, !output_.is_raw(), is_first && quotes_first, line);
      }
    }
    output_.Print(line.empty() ? "\"\"\n" : line + "\n");  // Readers skip a blank line.
  }

  const Output& output_;
  ColumnNumbers columns_;
  std::optional<Spool> spool_;
  std::vector<std::pair<SheetColumn, size_t>> shown_;
  std::vector<std::optional<std::string>> line_;  // By column number.
};

}  // namespace

std::unique_ptr<Sheet> NewCsvSheet(const Output& output, const SheetLayout& layout) {
  return std::make_unique<CsvSheet>(output, layout);
}

}  // namespace colonnade::cli
