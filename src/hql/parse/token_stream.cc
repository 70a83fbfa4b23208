#include "hql/parse/token_stream.h"

#include <fmt/core.h>

#include "formats/time_text.h"
#include "model/text.h"

namespace colonnade::hql {

const Literal& TokenStream::Bound(const Token& parameter) {
  const Literal& value = Parameter(parameter);
  if (value.type == TypeKind::kNull)
    Fail(parameter, "only a typed table takes NULL as a parameter");
  return value;
}

std::string TokenStream::Name(std::string_view what) {
  if (!SeesName()) FailExpecting(what);
  return Sees(Token::Kind::kWord) ? std::string(Take().text) : String(what);
}

std::string TokenStream::String(std::string_view what) {
  if (!SeesString()) FailExpecting(what);
  return Sees(Token::Kind::kParameter) ? Bound(Take()).text : TakeQuoted();
}

Literal TokenStream::StringOrNumber() {
  if (Sees(Token::Kind::kParameter)) return Bound(Take());
  if (Sees(Token::Kind::kNumber)) return Literal::Number(std::string(Take().text));
  return String("a value in quotes, or a number");
}

std::string TokenStream::Regex() {
  return Sees(Token::Kind::kParameter) ? Bound(Take()).text : TakeRegex();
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

}  // namespace colonnade::hql
