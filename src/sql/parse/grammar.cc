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

bool Input::SeesColumn() {
  constexpr std::string_view kFollowers[] = {
      ",",  ":",  ")",  ";",  "=",    "==",   "<>",  "!=",   "<",       "<=",   ">",
      ">=", "=^", "=$", "=~", "FROM", "IN (", "ASC", "DESC", "NUMERIC", "LIMIT"};
  return Sees(Token::Kind::kWord) && !Sees("NULL") && IsReserved(Peek().text) &&
         ((Sees(Token::Kind::kEnd, 1) && !Sees("FROM") && !Sees("WHERE")) ||
          std::ranges::any_of(kFollowers, [this](std::string_view next) { return Sees(next, 1); }));
}

Name Input::TakeName(std::string_view what) {
  const Token token = Peek();
  if (SeesName() || SeesColumn())
    return {token.kind == Token::Kind::kWord ? std::string(Take().text) : TakeQuoted(), token.text};
  if (token.kind != Token::Kind::kWord) FailExpecting(what);
  FailExpecting(fmt::format("{} (if {} is a name, put it in double quotes)", what, token.text));
}

Name Input::TakeTableName() {
  const Token token = Peek();
  if (token.kind == Token::Kind::kParameter) return {Parameter(Take()).text, token.text};
  if (token.kind == Token::Kind::kString) return {TakeQuoted(), token.text};
  if (token.kind != Token::Kind::kWord || Sees("WHERE") || Sees("SELECT") || Sees("VALUES ("))
    FailExpecting("a table");
  return {std::string(Take().text), token.text};
}

Name Input::TakeTarget() {
  Name column = TakeName("a column");
  if (!Accept(":")) return column;
  const Token token = Peek();
  Pattern qualifier = TakeQualifier();
  if (qualifier.kind != Pattern::Kind::kExact) Fail(token, "expected one qualifier");
  column.qualifier = std::move(qualifier.text);
  return column;
}

Pattern Input::TakeQualifier() {
  if (Accept("*")) return Pattern::Prefix("");
  if (Sees(Token::Kind::kRegex)) return Pattern::Regex(TakeRegex());
  const bool is_prefix = Accept("^");
  const Token token = Peek();
  if (token.kind == Token::Kind::kEnd || token.kind == Token::Kind::kSymbol)
    FailExpecting("a qualifier");
  std::string text = token.kind == Token::Kind::kString      ? TakeQuoted()
                     : token.kind == Token::Kind::kParameter ? Parameter(Take()).text
                                                             : std::string(Take().text);
  return is_prefix ? Pattern::Prefix(std::move(text)) : Pattern::Exact(std::move(text));
}

std::vector<Name> Input::TakeColumns() {
  Expect("(");
  std::vector<Name> names = ParseList(*this, [this] { return TakeTarget(); });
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
