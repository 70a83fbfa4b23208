#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>
#include "colonnade/condition.h"
#include "colonnade/rows.h"

namespace colonnade::query {

// The place of a column in the batches of a statement. Each column that the statement reads or
// computes has a slot of its own, so no operator has to renumber any.
using Slot = size_t;

// Hands out the slots of one statement.
class SlotCounter {
 public:
  Slot New() { return count_++; }
  size_t count() const { return count_; }

 private:
  size_t count_ = 0;
};

struct Column {
  Slot slot = 0;
  DataType type = {};
};

class Plan;
class ValueSet;
struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;

// The most nodes that evaluating one expression may visit. BETWEEN, CASE and NULLIF use an operand
// twice, so nesting them doubles the work at each level.
inline constexpr size_t kMaxExprNodes = 2'000'000;

// Computes a value from arguments of which none is NULL. New bytes go in the arena.
using ScalarFunction = std::function<Datum(const Datum* arguments, Arena& arena)>;

// A query within an expression. It refers to nothing outside itself, so it runs at most once.
struct Subquery {
  std::shared_ptr<const Plan> plan = {};
  Column column = {};  // Its first.
};

// An expression whose names are resolved and whose types agree. It never changes.
struct Expr {
  enum class Kind : uint8_t {
    kConstant,
    kColumn,
    kCall,     // Of `function`. It is NULL if any argument is.
    kCompare,  // Of two arguments.
    kAnd,
    kOr,
    kNot,
    kIsNull,
    kCase,      // The arguments are pairs of a condition and a result, and then the default.
    kCoalesce,  // The first argument that is not NULL.
    kIn,        // Whether the argument is in `set`, or else in `subquery`.
    kScalar,    // The one value of `subquery`.
    kExists,    // Whether `subquery` has a row.
  };

  Kind kind = Kind::kConstant;
  DataType type = {TypeKind::kNull};
  std::vector<ExprPtr> arguments = {};
  // Of a column or a function, as a plan shows it. Calls with one name and type compute the same. A
  // number that was written in the statement has its spelling here, which may have more digits.
  std::string name = {};

  // Each of these is for some kinds only.
  Datum constant = {};
  std::shared_ptr<const std::string> bytes = {};  // Those of the constant.
  Slot slot = 0;
  Comparison comparison = Comparison::kIn;  // kIn is equality.
  ScalarFunction function = {};
  std::shared_ptr<const ValueSet> set = {};
  std::shared_ptr<const Subquery> subquery = {};

  size_t nodes = 1;  // Counting each use of a shared argument.

  bool is_constant() const { return kind == Kind::kConstant; }
};

// Returns a constant that has its own copy of any bytes.
ExprPtr Constant(DataType type, const Datum& value);
ExprPtr ColumnExpr(Column column, std::string name);
// Completes a node. If its arguments are constants it returns their result, unless computing that
// fails, which must wait until a row needs it. Throws kLimitExceeded past kMaxExprNodes.
ExprPtr Make(Expr expr);

// Whether the two compute the same, because they are made alike.
bool IsSame(const Expr& a, const Expr& b);
// Calls `visit` for each column that the expression reads, apart from those within subqueries.
void ForEachColumn(const Expr& expr, const std::function<void(const Expr&)>& visit);
// Appends the operands of an AND, or else the condition itself. Null adds nothing.
void AddConjuncts(const ExprPtr& condition, std::vector<ExprPtr>& conjuncts);
// Returns the AND of the conditions, or null if there are none.
ExprPtr AllOf(std::vector<ExprPtr> conjuncts);

// Returns the expression much as it would be written, cut short if it is long.
std::string ToText(const Expr& expr);

}  // namespace colonnade::query
