#include "hql/parse/lexer.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "colonnade/hql.h"
#include "model/text.h"

namespace colonnade::hql {
namespace {

bool IsDigitAt(std::string_view text, size_t at) {
  return at < text.size() && absl::ascii_isdigit(text[at]);
}

size_t WordSize(std::string_view text) {
  return std::ranges::find_if(text, [](char c) { return !absl::ascii_isalnum(c) && c != '_'; }) -
         text.begin();
}

size_t NumberSize(std::string_view text) {
  size_t size = 1;
  const auto take_digits_after = [&](std::string_view mark) {
    if (!text.substr(size).starts_with(mark) || !IsDigitAt(text, size + mark.size())) return false;
    for (size += mark.size(); IsDigitAt(text, size);) ++size;
    return true;
  };
  take_digits_after("");
  take_digits_after(".");
  for (const char* exponent : {"e", "e+", "e-", "E", "E+", "E-"}) {
    if (take_digits_after(exponent)) break;
  }
  return size;
}

}  // namespace

Token Lexer::Next() {
  rest_ = Trimmed(rest_);
  if (rest_.empty()) return Take(Token::Kind::kEnd, 0);
  const char first = rest_.front();
  if (absl::ascii_isalpha(first)) return Take(Token::Kind::kWord, WordSize(rest_));
  if (IsDigitAt(rest_, first == '-' ? 1 : 0)) return Take(Token::Kind::kNumber, NumberSize(rest_));
  if (first == '\'' || first == '"') return TakeDelimited(Token::Kind::kString);
  if (first == '/') return TakeDelimited(Token::Kind::kRegex);
  if (first == '?') {
    return {Token::Kind::kParameter, Take(Token::Kind::kSymbol, 1).text, parameters_++};
  }
  for (const std::string_view pair : {"<=", ">=", "=^", "=~", "=$", "!="}) {
    if (rest_.starts_with(pair)) return Take(Token::Kind::kSymbol, pair.size());
  }
  return Take(Token::Kind::kSymbol, 1);
}

void Lexer::Fail(const Token& at, std::string_view problem) const {
  constexpr size_t kShownBytes = 30;
  if (at.kind == Token::Kind::kEnd) {
    throw SyntaxError(fmt::format("{}, at the end of the statement", problem), statement_.size());
  }
  const size_t offset = at.text.data() - statement_.data();
  const std::string_view before = statement_.substr(0, offset);
  const auto line = std::ranges::count(before, '\n') + 1;
  const size_t column = offset - before.rfind('\n');
  throw SyntaxError(fmt::format("{}, at {}column {}: {}", problem,
                                line == 1 ? "" : fmt::format("line {}, ", line), column,
                                Quoted(statement_.substr(offset, kShownBytes))),
                    offset);
}

Token Lexer::Take(Token::Kind kind, size_t size) {
  const Token token{kind, rest_.substr(0, size)};
  rest_.remove_prefix(size);
  return token;
}

Token Lexer::TakeDelimited(Token::Kind kind) {
  for (size_t at = 1; at < rest_.size(); ++at) {
    if (rest_[at] == rest_.front()) return Take(kind, at + 1);
    if (rest_[at] == '\\') ++at;
  }
  Fail({kind, rest_}, kind == Token::Kind::kString ? "a string is not closed"
                                                   : "a regular expression is not closed");
}

}  // namespace colonnade::hql
