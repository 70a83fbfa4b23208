#include "hql/parse/token_stream.h"

#include <fmt/core.h>

#include "formats/time_text.h"
#include "model/text.h"

namespace colonnade::hql {

const Literal& TokenStream::Bound(const Token& parameter) {
  const Literal& value = Parameter(parameter);
  if (value.type == TypeKind::kNull)
    Fail(parameter, "only a query or a change of rows takes NULL as a parameter");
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

std::string TokenStream::Regex() {
  return Sees(Token::Kind::kParameter) ? Bound(Take()).text : TakeRegex();
}

std::optional<bool> TokenStream::AcceptBool() {
  if (Accept("TRUE")) return true;
  if (Accept("FALSE")) return false;
  return std::nullopt;
}

Timestamp TokenStream::Time() {
  const Token token = Peek();
  const formats::ParsedTime parsed =
      formats::ParseTimeLiteral(String(formats::kFormOfTime), dialect_);
  if (!parsed.problem.empty()) Fail(token, fmt::format("this time {}", parsed.problem));
  if (!parsed.time) Fail(token, fmt::format("expected {}", formats::kFormOfTime));
  return *parsed.time;
}

char TokenStream::Separator() {
  Expect("=");
  return TakeSeparator();
}

}  // namespace colonnade::hql
