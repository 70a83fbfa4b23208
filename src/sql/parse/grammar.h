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
  // Whether a word comes next that can only be a column, reserved or not, because of what follows
  // it.
  bool SeesColumn();
  // `what` names the thing in an error: "a column".
  Name TakeName(std::string_view what);
  // Takes a name, which may also be in single quotes.
  Name TakeTableName();
  // Takes a column that is written to, with its qualifier if it has one.
  Name TakeTarget();
  // Takes what follows the colon of a column.
  Pattern TakeQualifier();
  // Takes columns in parentheses, as TakeTarget() does.
  std::vector<Name> TakeColumns();

  // Fails with kNotImplemented if the phrase comes next. `feature` is its name, such as "windows".
  void Refuse(std::string_view phrase, std::string_view feature);
  [[noreturn]] void FailTooDeep(const Token& at);

  // As Retrieval::times.
  std::vector<std::string> times;

 private:
  int depth_ = 0;
};

Expr ParseExpr(Input& in);
// Whether a query starts with the token so far ahead.
bool SeesQuery(Input& in, size_t ahead = 0);
// Whether a query starts there whose first operand is in parentheses, as in "(SELECT 1) UNION ...".
// Only what follows those parentheses tells it from a subquery that stands for a table or a value.
bool SeesCompoundQuery(Input& in, size_t ahead = 0);
Query ParseQuery(Input& in);
// Parses a query up to its LIMIT.
Query ParseUnlimitedQuery(Input& in);
// Parses "[EXPLAIN [ANALYZE]] query [option ...]".
Retrieval ParseRetrieval(Input& in);
// Whether an option of a Retrieval comes next.
bool SeesOption(Input& in);
// Parses "table [[AS] alias]".
TableExpr ParseNamedTable(Input& in);

}  // namespace colonnade::sql
