#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "colonnade/cell.h"
#include "colonnade/condition.h"
#include "colonnade/hql.h"
#include "hql/parse/lexer.h"

namespace colonnade::hql {

// What the parsers read from. A *phrase* is keywords, in upper case, and symbols, with one space
// between them: "IF NOT EXISTS", "COUNT (". What is expected and missing is kHqlParseError.
class TokenStream {
 public:
  TokenStream(std::string_view statement, std::span<const Literal> parameters,
              Dialect dialect = Dialect::kSql)
      : lexer_(statement), parameters_(parameters), dialect_(dialect) {}

  Dialect dialect() const { return dialect_; }

  Token Peek(size_t ahead = 0);
  Token Take();

  bool Sees(std::string_view phrase, size_t ahead = 0);
  bool Sees(Token::Kind kind, size_t ahead = 0) { return Peek(ahead).kind == kind; }
  bool SeesName(size_t ahead = 0) {
    return Sees(Token::Kind::kWord, ahead) || Sees(Token::Kind::kString, ahead);
  }
  bool SeesString(size_t ahead = 0) {
    return Sees(Token::Kind::kString, ahead) || Sees(Token::Kind::kParameter, ahead);
  }
  // Takes the phrase if it comes next.
  bool Accept(std::string_view phrase);
  void Expect(std::string_view phrase);

  // Also checks that every parameter has been used.
  void ExpectEnd();

  // `what` names the thing in an error: "a table name". A parameter may stand for anything but a
  // name.
  std::string Name(std::string_view what);
  std::string String(std::string_view what);
  Literal StringOrNumber();
  std::string Regex();
  int64_t Unsigned(int64_t max = std::numeric_limits<int32_t>::max());
  std::optional<bool> AcceptBool();
  // A string that holds a date and a time, which are local unless an offset follows.
  Timestamp Time();
  // What follows FS.
  char Separator();

  // These two point at the next token.
  [[noreturn]] void Fail(std::string_view problem) { Fail(Peek(), problem); }
  [[noreturn]] void FailExpecting(std::string_view what);
  [[noreturn]] void Fail(const Token& at, std::string_view problem) { lexer_.Fail(at, problem); }

  // Sets an option that may be given only once.
  template <class Value>
  void SetOnce(std::optional<Value>& option, const Token& name, Value value) {
    if (option) Fail(name, "this option is given twice");
    option = std::move(value);
  }

 private:
  const Literal& Bound(const Token& parameter);

  Lexer lexer_;
  const std::span<const Literal> parameters_;
  const Dialect dialect_;
  std::deque<Token> ahead_;
};

}  // namespace colonnade::hql
