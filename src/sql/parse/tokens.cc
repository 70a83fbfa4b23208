#include "sql/parse/tokens.h"

#include <fmt/core.h>
#include <algorithm>
#include "model/text.h"
#include "model/types.h"

namespace colonnade::sql {

Token Tokens::Peek(size_t ahead) {
  while (ahead_.size() <= ahead) ahead_.push_back(lexer_.Next());
  return ahead_[ahead];
}

Token Tokens::Take() {
  const Token token = Peek();
  ahead_.pop_front();
  taken_end_ = token.text.end();
  return token;
}

bool Tokens::Sees(std::string_view phrase, size_t ahead) {
  const size_t space = phrase.find(' ');
  return EqualsIgnoringCase(Peek(ahead).text, phrase.substr(0, space)) &&
         (space == std::string_view::npos || Sees(phrase.substr(space + 1), ahead + 1));
}

bool Tokens::Accept(std::string_view phrase) {
  if (!Sees(phrase)) return false;
  for (auto words = std::ranges::count(phrase, ' ') + 1; words > 0; --words) Take();
  return true;
}

void Tokens::Expect(std::string_view phrase) {
  if (!Accept(phrase)) FailExpecting(fmt::format("'{}'", phrase));
}

void Tokens::ExpectEnd() {
  if (!Sees(Token::Kind::kEnd)) FailExpecting("the end of the statement");
  if (lexer_.parameters() >= parameters_.size()) return;
  Fail(fmt::format("{} parameters are given for {} '?'", parameters_.size(), lexer_.parameters()));
}

const Literal& Tokens::Parameter(const Token& token) {
  if (token.parameter >= parameters_.size()) Fail(token, "no parameter is given for this '?'");
  return parameters_[token.parameter];
}

std::string Tokens::TakeQuoted() {
  const Token token = Take();
  const std::string_view written = token.inside();
  if (lexer_.lexicon() == Lexicon::kHypertable) return std::string(written);
  std::string text;
  for (size_t at = 0; at < written.size(); at += written[at] == token.text.front() ? 2 : 1)
    text += written[at];
  return text;
}

std::string Tokens::TakeRegex() {
  if (!Sees(Token::Kind::kRegex)) FailExpecting("a regular expression between slashes");
  const std::string_view written = Take().inside();
  std::string regex;
  for (size_t at = 0; at < written.size(); ++at) {
    if (written[at] == '\\' && written[++at] != '/') regex += '\\';
    regex += written[at];
  }
  return regex;
}

std::optional<DataType> Tokens::AcceptType() {
  if (Accept("DOUBLE PRECISION")) return DataType{TypeKind::kDouble};
  if (Accept("TIMESTAMP WITH TIME ZONE")) return DataType{TypeKind::kTimestampTz};
  if (Accept("TIMESTAMP WITHOUT TIME ZONE")) return DataType{TypeKind::kTimestamp};
  const std::optional<TypeKind> kind = TypeKindNamed(Peek().text);
  if (!kind) return std::nullopt;
  const Token name = Take();
  DataType type{*kind};
  if ((*kind != TypeKind::kText && *kind != TypeKind::kDecimal) || !Accept("(")) return type;
  const int64_t size = TakeCount(INT32_MAX);  // That of a VARCHAR says nothing here.
  if (*kind == TypeKind::kDecimal) {
    const int64_t scale = Accept(",") ? TakeCount(INT32_MAX) : 0;
    if (size < 1 || size > kMaxDecimalDigits || scale > size) {
      Fail(name,
           fmt::format("a DECIMAL has from 1 to {} digits, some of which may be after the point",
                       kMaxDecimalDigits));
    }
    type = {*kind, static_cast<uint8_t>(size), static_cast<uint8_t>(scale)};
  }
  Expect(")");
  return type;
}

int64_t Tokens::TakeCount(int64_t most) {
  const int64_t count =
      ParseInteger(Sees(Token::Kind::kParameter) ? Parameter(Peek()).text : Peek().text)
          .value_or(-1);
  if (count < 0 || count > most) FailExpecting(fmt::format("a whole number from 0 to {}", most));
  Take();
  return count;
}

char Tokens::TakeSeparator() {
  const std::string_view text = Peek().text;
  if (text.size() != 3 || text.front() != '\'') FailExpecting("one character in single quotes");
  return Take().text[1];
}

void Tokens::FailExpecting(std::string_view what) { Fail(fmt::format("expected {}", what)); }

}  // namespace colonnade::sql
