#pragma once

#include <string_view>
#include "sql/parse/tokens.h"
#include "sql/syntax.h"

// What the files of the parser share.
namespace colonnade::sql {

// The state of one parse.
class Input : public Tokens {
 public:
  // Counts levels of nesting while it lives, and fails past kMaxDepth.
  class Nesting {
   public:
    Nesting(Input& in, int levels);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { in_.depth_ -= levels_; }

   private:
    Input& in_;
    const int levels_;
  };

  Input(std::string_view statement, std::span<const Literal> parameters)
      : Tokens(statement, parameters, Lexicon::kSql) {}

  // Whether a word that is not reserved comes next, or text in double quotes.
  bool SeesName(size_t ahead = 0);
  // `what` names the thing in an error: "a column".
  Name TakeName(std::string_view what);
  // Takes a name, which may also be in single quotes.
  Name TakeTableName();
  // Takes names in parentheses.
  std::vector<Name> TakeNames(std::string_view what);

  // Fails with kNotImplemented if the phrase comes next. `feature` is its name, such as "windows".
  void Refuse(std::string_view phrase, std::string_view feature);
  [[noreturn]] void FailTooDeep(const Token& at);

 private:
  int depth_ = 0;
};

Expr ParseExpr(Input& in);
// Whether a query starts with the token so far ahead.
bool SeesQuery(Input& in, size_t ahead = 0);
Query ParseQuery(Input& in);
// Parses "table [[AS] alias]".
TableExpr ParseNamedTable(Input& in);

}  // namespace colonnade::sql
