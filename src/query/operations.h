#pragma once

#include <span>
#include <string_view>
#include <vector>
#include "model/pattern_matcher.h"
#include "query/expr.h"

// SQL's operators. Each function makes an expression, with the casts that its operands need, or
// throws kTypeMismatch.
namespace colonnade::query {

// Returns the expression as a BOOLEAN. `place` names what needs one, such as "WHERE".
ExprPtr AsCondition(ExprPtr expr, std::string_view place);

// `kind` is kAnd or kOr.
ExprPtr Connect(Expr::Kind kind, std::vector<ExprPtr> operands);
ExprPtr Not(ExprPtr operand);
ExprPtr IsNull(ExprPtr operand);
// Comparison::kIn is equality. REQUIRES: it is that, an inequality, or one of the four orderings.
ExprPtr Compare(Comparison comparison, ExprPtr left, ExprPtr right);
ExprPtr In(const ExprPtr& probe, std::vector<ExprPtr> list);
// Casts two operands so that they have a comparator. Numbers keep their kinds, since no one kind
// holds them all exactly. An untyped value that is not of the other's type becomes NULL.
void MakeComparable(ExprPtr& left, ExprPtr& right);
// Returns whether the condition is true, which is never NULL.
ExprPtr IsTrue(ExprPtr condition);
// Returns whether a string matches.
ExprPtr Matches(ExprPtr text, PatternMatcher regexp);

// The arguments are pairs of a condition and a result, and then the default.
ExprPtr Case(std::vector<ExprPtr> arguments);
ExprPtr Coalesce(std::vector<ExprPtr> arguments);

// `symbol` is one of + - * / %. Overflow and division by zero are kBadValue, once a row gets there.
ExprPtr Arithmetic(char symbol, ExprPtr left, ExprPtr right);
ExprPtr Negate(ExprPtr operand);

// Returns a call that is NULL if any argument is.
ExprPtr Call(std::string name, DataType type, std::vector<ExprPtr> arguments,
             ScalarFunction function);
// Returns the expression as a number, or throws kTypeMismatch. `place` names what needs one.
ExprPtr AsNumber(ExprPtr expr, std::string_view place);
// Throws the kBadValue of a result that its type cannot hold.
[[noreturn]] void ThrowOverflow(std::string_view operation, TypeKind kind);

}  // namespace colonnade::query
