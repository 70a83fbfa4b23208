#include "hql/parse/token_stream.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/time_text.h"
#include "model/text.h"

namespace colonnade::hql {

Token TokenStream::Peek(size_t ahead) {
  while (ahead_.size() <= ahead) ahead_.push_back(lexer_.Next());
  return ahead_[ahead];
}

Token TokenStream::Take() {
  const Token token = Peek();
  ahead_.pop_front();
  return token;
}

bool TokenStream::Sees(std::string_view phrase, size_t ahead) {
  const size_t space = phrase.find(' ');
  return EqualsIgnoringCase(Peek(ahead).text, phrase.substr(0, space)) &&
         (space == std::string_view::npos || Sees(phrase.substr(space + 1), ahead + 1));
}

bool TokenStream::Accept(std::string_view phrase) {
  if (!Sees(phrase)) return false;
  ahead_.erase(ahead_.begin(), ahead_.begin() + std::ranges::count(phrase, ' ') + 1);
  return true;
}

void TokenStream::Expect(std::string_view phrase) {
  if (!Accept(phrase)) FailExpecting(fmt::format("'{}'", phrase));
}

void TokenStream::ExpectEnd() {
  if (!Sees(Token::Kind::kEnd)) FailExpecting("the end of the statement");
  if (lexer_.parameters() >= parameters_.size()) return;
  Fail(fmt::format("{} parameters are given for {} '?'", parameters_.size(), lexer_.parameters()));
}

const Literal& TokenStream::Bound(const Token& parameter) {
  if (parameter.parameter >= parameters_.size()) {
    Fail(parameter, "no parameter is given for this '?'");
  }
  return parameters_[parameter.parameter];
}

std::string TokenStream::Name(std::string_view what) {
  if (!SeesName()) FailExpecting(what);
  return Sees(Token::Kind::kWord) ? std::string(Take().text) : String(what);
}

std::string TokenStream::String(std::string_view what) {
  if (!SeesString()) FailExpecting(what);
  return Sees(Token::Kind::kParameter) ? Bound(Take()).text : std::string(Take().inside());
}

Literal TokenStream::StringOrNumber() {
  if (Sees(Token::Kind::kParameter)) return Bound(Take());
  if (Sees(Token::Kind::kNumber)) return Literal::Number(std::string(Take().text));
  return String("a value in quotes, or a number");
}

std::string TokenStream::Regex() {
  if (Sees(Token::Kind::kParameter)) return Bound(Take()).text;
  if (!Sees(Token::Kind::kRegex)) FailExpecting("a regular expression between slashes");
  const std::string_view written = Take().inside();
  std::string regex;
  for (size_t at = 0; at < written.size(); ++at) {
    if (written[at] == '\\' && written[++at] != '/') regex += '\\';
    regex += written[at];
  }
  return regex;
}

int64_t TokenStream::Unsigned(int64_t max) {
  const int64_t number =
      ParseInteger(Sees(Token::Kind::kParameter) ? Bound(Peek()).text : Peek().text).value_or(-1);
  if (number < 0 || number > max) {
    FailExpecting(fmt::format("a whole number from 0 to {}", max));
  }
  Take();
  return number;
}

std::optional<bool> TokenStream::AcceptBool() {
  if (Accept("TRUE")) return true;
  if (Accept("FALSE")) return false;
  return std::nullopt;
}

Timestamp TokenStream::Time() {
  constexpr std::string_view kWhat =
      "a time from 1678 to 2261 in quotes, as YYYY-MM-DD [HH:MM[:SS[.fraction]]]";
  const Token token = Peek();
  const formats::ParsedTime parsed = formats::ParseTimeLiteral(String(kWhat), dialect_);
  if (!parsed.problem.empty()) Fail(token, fmt::format("this time {}", parsed.problem));
  if (!parsed.time) Fail(token, fmt::format("expected {}", kWhat));
  return *parsed.time;
}

char TokenStream::Separator() {
  Expect("=");
  const std::string_view text = Peek().text;
  if (text.size() != 3 || text.front() != '\'') FailExpecting("one character in single quotes");
  return Take().text[1];
}

void TokenStream::FailExpecting(std::string_view what) { Fail(fmt::format("expected {}", what)); }

}  // namespace colonnade::hql
