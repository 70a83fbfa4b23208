#include "sql/parse/grammar.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <algorithm>

namespace colonnade::sql {
namespace {

// A word that could go on with the statement cannot be a name. In order.
constexpr std::string_view kReserved[] = {
    "ALL",       "AND",    "AS",    "BETWEEN", "CASE",  "CROSS",     "DISTINCT", "ELSE",    "END",
    "ESCAPE",    "EXCEPT", "FROM",  "FULL",    "GROUP", "HAVING",    "ILIKE",    "IN",      "INNER",
    "INTERSECT", "INTO",   "IS",    "JOIN",    "LEFT",  "LIKE",      "LIMIT",    "NATURAL", "NOT",
    "NULL",      "OFFSET", "ON",    "OR",      "ORDER", "RETURNING", "RIGHT",    "SELECT",  "SET",
    "THEN",      "UNION",  "USING", "VALUES",  "WHEN",  "WHERE",     "WINDOW",   "WITH"};

bool IsReserved(std::string_view word) {
  return std::ranges::binary_search(kReserved, absl::AsciiStrToUpper(std::string(word)));
}

}  // namespace

Input::Nesting::Nesting(Input& in, int levels) : in_(in), levels_(levels) {
  if (in_.depth_ + levels_ > kMaxDepth) in_.FailTooDeep(in_.Peek());
  in_.depth_ += levels_;
}

bool Input::SeesName(size_t ahead) {
  const Token token = Peek(ahead);
  return token.kind == Token::Kind::kWord ? !IsReserved(token.text) : token.text.starts_with('"');
}

Name Input::TakeName(std::string_view what) {
  const Token token = Peek();
  if (SeesName())
    return {token.kind == Token::Kind::kWord ? std::string(Take().text) : TakeQuoted(), token.text};
  if (token.kind != Token::Kind::kWord) FailExpecting(what);
  FailExpecting(fmt::format("{} (if {} is a name, put it in double quotes)", what, token.text));
}

Name Input::TakeTableName() {
  const Token token = Peek();
  if (token.kind == Token::Kind::kParameter) return {Parameter(Take()).text, token.text};
  return token.kind == Token::Kind::kString ? Name{TakeQuoted(), token.text} : TakeName("a table");
}

std::vector<Name> Input::TakeNames(std::string_view what) {
  Expect("(");
  std::vector<Name> names = ParseList(*this, [&] { return TakeName(what); });
  Expect(")");
  return names;
}

void Input::Refuse(std::string_view phrase, std::string_view feature) {
  if (Sees(phrase))
    Fail(Peek(), fmt::format("Colonnade's SQL has no {}", feature), Code::kNotImplemented);
}

void Input::FailTooDeep(const Token& at) {
  Fail(at,
       fmt::format("a statement nests at most {} deep, each subquery counting {}", kMaxDepth,
                   kLevelsPerQuery),
       Code::kLimitExceeded);
}

}  // namespace colonnade::sql
