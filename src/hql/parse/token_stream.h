#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "colonnade/cell.h"
#include "colonnade/condition.h"
#include "colonnade/hql.h"
#include "sql/parse/tokens.h"

namespace colonnade::hql {

using sql::Token;

// The tokens of a statement in HQL, and the values that its parsers read from them.
class TokenStream : public sql::Tokens {
 public:
  TokenStream(std::string_view statement, std::span<const Literal> parameters, Dialect dialect)
      : Tokens(statement, parameters,
               dialect == Dialect::kSql ? sql::Lexicon::kHql : sql::Lexicon::kHypertable),
        dialect_(dialect) {}

  Dialect dialect() const { return dialect_; }

  bool SeesName(size_t ahead = 0) {
    return Sees(Token::Kind::kWord, ahead) || Sees(Token::Kind::kString, ahead);
  }
  bool SeesString(size_t ahead = 0) {
    return Sees(Token::Kind::kString, ahead) || Sees(Token::Kind::kParameter, ahead);
  }

  // `what` names the thing in an error: "a table name". A parameter may stand for anything but a
  // name.
  std::string Name(std::string_view what);
  std::string String(std::string_view what);
  std::string Regex();
  int64_t Unsigned(int64_t max = std::numeric_limits<int32_t>::max()) { return TakeCount(max); }
  std::optional<bool> AcceptBool();
  // A string that holds a date and a time, which are local unless an offset follows.
  Timestamp Time();
  // What follows FS.
  char Separator();

  // Sets an option that may be given only once.
  template <class Value>
  void SetOnce(std::optional<Value>& option, const Token& name, Value value) {
    if (option) Fail(name, "this option is given twice");
    option = std::move(value);
  }

 private:
  // Returns the value that was given for a "?", unless it is NULL.
  const Literal& Bound(const Token& parameter);

  const Dialect dialect_;
};

}  // namespace colonnade::hql
