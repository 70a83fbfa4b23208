#include "sql/parse/lexer.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <algorithm>
#include "colonnade/hql.h"
#include "model/text.h"

namespace colonnade::sql {
namespace {

bool IsDigitAt(std::string_view text, size_t at) {
  return at < text.size() && absl::ascii_isdigit(text[at]);
}

bool IsLetter(char c) { return absl::ascii_isalpha(c) || c == '_' || !absl::ascii_isascii(c); }

size_t WordSize(std::string_view text) {
  return std::ranges::find_if(text,
                              [](char c) { return !IsLetter(c) && !absl::ascii_isdigit(c); }) -
         text.begin();
}

size_t NumberSize(std::string_view text, Lexicon lexicon) {
  size_t size = text.starts_with('-') ? 1 : 0;
  const auto take_digits_after = [&](std::string_view mark) {
    if (!text.substr(size).starts_with(mark) || !IsDigitAt(text, size + mark.size())) return false;
    for (size += mark.size(); IsDigitAt(text, size);) ++size;
    return true;
  };
  take_digits_after("");
  if (!take_digits_after(".") && lexicon == Lexicon::kSql && text.substr(size).starts_with('.'))
    ++size;
  for (const char* exponent : {"e", "e+", "e-", "E", "E+", "E-"}) {
    if (take_digits_after(exponent)) break;
  }
  return size;
}

}  // namespace

void FailAt(std::string_view statement, std::string_view at, std::string_view problem, Code code) {
  constexpr size_t kShownBytes = 30;
  if (at.empty())
    throw hql::SyntaxError(fmt::format("{}, at the end of the statement", problem),
                           statement.size(), code);
  const size_t offset = at.data() - statement.data();
  const std::string_view before = statement.substr(0, offset);
  const auto line = std::ranges::count(before, '\n') + 1;
  const size_t column = offset - before.rfind('\n');
  throw hql::SyntaxError(fmt::format("{}, at {}column {}: {}", problem,
                                     line == 1 ? "" : fmt::format("line {}, ", line), column,
                                     Quoted(statement.substr(offset, kShownBytes))),
                         offset, code);
}

Token Lexer::Next() {
  SkipSpaceAndComments();
  if (rest_.empty()) return Take(Token::Kind::kEnd, 0);
  const char first = rest_.front();
  const bool is_sql = lexicon_ == Lexicon::kSql;
  if (IsLetter(first)) return Take(Token::Kind::kWord, WordSize(rest_));
  if (IsDigitAt(rest_, first == (is_sql ? '.' : '-') ? 1 : 0)) {
    const size_t size = NumberSize(rest_, lexicon_);
    if (is_sql && size < rest_.size() && IsLetter(rest_[size]))
      FailAt(statement_, rest_, "a number runs into a word");
    return Take(Token::Kind::kNumber, size);
  }
  if (first == '\'' || first == '"') return TakeDelimited(Token::Kind::kString);
  if (first == '/' && (!is_sql || previous_ == "=~" || previous_ == ":"))
    return TakeDelimited(Token::Kind::kRegex);
  if (first == '?')
    return {Token::Kind::kParameter, Take(Token::Kind::kSymbol, 1).text, parameters_++};
  for (const std::string_view pair : {"<=", ">=", "=^", "=~", "=$", "!="}) {
    if (rest_.starts_with(pair)) return Take(Token::Kind::kSymbol, pair.size());
  }
  for (const std::string_view pair : {"<>", "==", "||", "::"}) {
    if (is_sql && rest_.starts_with(pair)) return Take(Token::Kind::kSymbol, pair.size());
  }
  return Take(Token::Kind::kSymbol, 1);
}

void Lexer::SkipSpaceAndComments() {
  while (true) {
    rest_ = Trimmed(rest_);
    if (rest_.starts_with("--") || rest_.starts_with('#')) {
      rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
    } else if (rest_.starts_with("/*") && previous_ != "=~" && previous_ != ":") {
      const size_t end = rest_.find("*/", 2);
      if (end == std::string_view::npos) FailAt(statement_, rest_, "a comment is not closed");
      rest_.remove_prefix(end + 2);
    } else {
      return;
    }
  }
}

Token Lexer::Take(Token::Kind kind, size_t size) {
  previous_ = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return {kind, previous_};
}

Token Lexer::TakeDelimited(Token::Kind kind) {
  const bool doubles_quotes = lexicon_ != Lexicon::kHypertable && kind == Token::Kind::kString;
  const char closer = rest_.front();
  for (size_t at = 1; at < rest_.size(); ++at) {
    const bool is_doubled = rest_[at] == closer && at + 1 < rest_.size() && rest_[at + 1] == closer;
    if (doubles_quotes ? is_doubled : rest_[at] == '\\') {
      ++at;
    } else if (rest_[at] == closer) {
      if (doubles_quotes && rest_[at - 1] == '\\' && at + 1 < rest_.size() &&
          IsLetter(rest_[at + 1]))
        FailAt(statement_, rest_.substr(at - 1),
               "a backslash does not keep a quote in a string: write the quote twice");
      return Take(kind, at + 1);
    }
  }
  FailAt(statement_, rest_,
         kind == Token::Kind::kString ? "a string is not closed"
                                      : "a regular expression is not closed");
}

}  // namespace colonnade::sql
