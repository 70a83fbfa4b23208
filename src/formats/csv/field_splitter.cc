#include "formats/csv/field_splitter.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/csv/formula_guard.h"
#include "formats/record_reader.h"
#include "io/failure.h"
#include "model/text.h"

namespace colonnade::formats {
namespace {

constexpr std::string_view kQuoteAdvice = "if quotes are plain text in this file, give --no-quotes";

bool EndsLine(char byte) { return byte == '\n' || byte == '\r'; }

bool IsSpace(char byte) { return byte == ' ' || byte == '\t' || byte == '\v' || byte == '\f'; }

std::string_view WithoutLeadingSpace(std::string_view text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  return text;
}

std::string_view WithoutTrailingSpace(std::string_view text) {
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace

bool SplitField::is_blank() const { return is_quoted ? text.empty() : Trimmed(text).empty(); }

bool FieldSplitter::Next() {
  while (!(rest_ = input_.NextLine()).empty()) {
    line_ = input_.line();
    record_bytes_ = rest_.size();
    looks_escaped_ = false;
    NoteEscapes();
    Split();
    if (!std::ranges::all_of(fields_, &SplitField::is_blank)) return true;
  }
  return false;
}

void FieldSplitter::Fail(std::string_view problem, std::string_view advice) const {
  if (looks_escaped_) advice = "if a backslash escapes in this file, give --escape '\\'";
  io::FailAtLine(line_, fmt::format("{}: {}", problem, advice));
}

// The fields keep their strings, so that a line allocates nothing.
bool FieldSplitter::SplitPlainLine() {
  if (options_.escape || (options_.quotes && rest_.find('"') != std::string_view::npos) ||
      rest_.size() >= kMaxFields)
    return false;
  while (!rest_.empty() && EndsLine(rest_.back())) rest_.remove_suffix(1);
  size_t count = 0;
  for (size_t start = 0, end = 0; start <= rest_.size(); start = end + 1, ++count) {
    end = std::min(rest_.find(delimiter_, start), rest_.size());
    std::string_view text = rest_.substr(start, end - start);
    if (!options_.keep_spaces) text = WithoutTrailingSpace(WithoutLeadingSpace(text));
    SplitField& field = count < fields_.size() ? fields_[count] : fields_.emplace_back();
    field.text.clear();
    field.text += text;
    field.is_quoted = false;
  }
  fields_.resize(count);
  return true;
}

void FieldSplitter::Split() {
  if (SplitPlainLine()) return;
  for (fields_.clear();; rest_.remove_prefix(1)) {
    if (fields_.size() == kMaxFields) {
      throw Error(Code::kLimitExceeded,
                  fmt::format("line {} has over {} fields", line_, kMaxFields));
    }
    const bool is_quoted = options_.quotes && WithoutPadding(rest_).starts_with('"');
    fields_.push_back({is_quoted ? TakeQuoted() : TakePlain(), is_quoted});
    if (rest_.empty() || EndsLine(rest_.front())) return;
    if (rest_.front() != delimiter_) {
      Fail(fmt::format("text follows the closing quote of field {}", fields_.size()), kQuoteAdvice);
    }
  }
}

bool FieldSplitter::ReadOn() {
  rest_ = input_.NextLine();
  record_bytes_ += rest_.size();
  NoteEscapes();
  return !rest_.empty() && record_bytes_ <= kMaxRecordBytes;
}

void FieldSplitter::NoteEscapes() {
  if (options_.escape || rest_.empty()) return;
  for (size_t at = rest_.find('\\'); at < rest_.size() - 1; at = rest_.find('\\', at + 2)) {
    if (rest_[at + 1] == '"' || EndsField(rest_[at + 1])) looks_escaped_ = true;
  }
}

std::string FieldSplitter::TakeQuoted() {
  std::string field;
  rest_.remove_prefix(rest_.find('"') + 1);
  const auto is_special = [escape = options_.escape.value_or('"')](char byte) {
    return byte == '"' || byte == escape;
  };
  for (;;) {
    const size_t plain = std::ranges::find_if(rest_, is_special) - rest_.begin();
    field += rest_.substr(0, plain);
    rest_.remove_prefix(plain);
    if (ConsumePrefix(rest_, "\"")) {
      if (!ConsumePrefix(rest_, "\"")) break;
      field += '"';
    } else if (!rest_.empty()) {
      TakeEscape(field);
    } else if (!ReadOn()) {
      Fail(fmt::format("the quote that opens field {} is not closed{}", fields_.size() + 1,
                       rest_.empty() ? "" : fmt::format(" within {} MiB", kMaxRecordBytes >> 20)),
           kQuoteAdvice);
    }
  }
  rest_ = WithoutPadding(rest_);
  if (!options_.raw) RemoveFormulaGuard(field);
  return field;
}

std::string FieldSplitter::TakePlain() {
  // MySQL and PostgreSQL write a null as \N.
  if (rest_.size() >= 2 && rest_[0] == options_.escape && rest_[1] == 'N' &&
      (rest_.size() == 2 || EndsField(rest_[2]))) {
    rest_.remove_prefix(2);
    return {};
  }
  const auto is_special = [this](char byte) { return EndsField(byte) || byte == options_.escape; };
  std::string field;
  for (;;) {
    std::string_view plain(rest_.begin(), std::ranges::find_if(rest_, is_special));
    rest_.remove_prefix(plain.size());
    const bool is_last = rest_.empty() || EndsField(rest_.front());
    // What is escaped is never padding.
    if (!options_.keep_spaces && field.empty()) plain = WithoutLeadingSpace(plain);
    if (!options_.keep_spaces && is_last) plain = WithoutTrailingSpace(plain);
    field += plain;
    if (is_last) return field;
    TakeEscape(field);
    if (rest_.empty() && !ReadOn() && !rest_.empty()) {
      throw Error(Code::kLimitExceeded, fmt::format("the record on line {} has over {} MiB", line_,
                                                    kMaxRecordBytes >> 20));
    }
  }
}

void FieldSplitter::TakeEscape(std::string& field) {
  const char escape = rest_.front();
  rest_.remove_prefix(1);
  // Only programs that separate by tabs spell control characters with letters. Among the others,
  // dsbulk leaves C:\temp as it is.
  constexpr std::string_view kLetters = "0tnrbfv";
  constexpr std::string_view kBytes("\0\t\n\r\b\f\v", kLetters.size());
  const std::string_view letters = delimiter_ == '\t' ? kLetters : kLetters.substr(0, 1);
  if (rest_.empty()) {
    field += escape;
    return;
  }
  const char next = rest_.front();
  if (next == escape || next == '"' || EndsField(next)) {
    field += next;
    rest_.remove_prefix(1);
  } else if (const size_t letter = letters.find(next); letter != std::string_view::npos) {
    field += kBytes[letter];
    rest_.remove_prefix(1);
  } else {
    field += escape;
  }
}

bool FieldSplitter::EndsField(char byte) const { return byte == delimiter_ || EndsLine(byte); }

std::string_view FieldSplitter::WithoutPadding(std::string_view text) const {
  while (delimiter_ != ' ' && text.starts_with(' ')) text.remove_prefix(1);
  return text;
}

}  // namespace colonnade::formats
