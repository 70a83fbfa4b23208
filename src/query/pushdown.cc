#include "query/pushdown.h"

#include <algorithm>
#include "model/types.h"
#include "query/value_set.h"

namespace colonnade::query {
namespace {

using enum Comparison;
using Kind = Expr::Kind;

// Well within kMaxConditionDepth, since a table adds a few levels for its key.
constexpr size_t kMaxDepth = 64;

Pushdown AnyRow() { return {.is_exact = false}; }

// Returns the comparison that holds with the sides exchanged.
Comparison Mirrored(Comparison comparison) {
  constexpr Comparison kMirrors[] = {kExists,         kIn,   kNotEqual,   kGreater,
                                     kGreaterOrEqual, kLess, kLessOrEqual};
  return kMirrors[static_cast<size_t>(comparison)];
}

// Returns the comparison that holds where this one is false.
Comparison Opposite(Comparison comparison) {
  constexpr Comparison kOpposites[] = {kExists,  kNotEqual,    kIn,  kGreaterOrEqual,
                                       kGreater, kLessOrEqual, kLess};
  return kOpposites[static_cast<size_t>(comparison)];
}

Literal LiteralOf(DataType type, const Datum& value) {
  Literal literal(StoredText(type.kind, value.Text(type)));
  literal.is_number = IsNumeric(type.kind);
  return literal;
}

// SQL's NOT leaves NULL as it is, where that of a Condition takes every other row. So NOT is moved
// down to the tests, each of which fails for a missing column, as it must.
class Translator {
 public:
  explicit Translator(const TableSource& table) : table_(table) {}

  // Translates the test that `expr` is `wanted`, and not NULL.
  Pushdown Where(const Expr& expr, bool wanted, size_t depth) const {
    if (depth > kMaxDepth) return AnyRow();
    switch (expr.kind) {
      case Kind::kConstant: {
        const bool holds = !expr.constant.is_null() && expr.constant.boolean() == wanted;
        return {{.kind = holds ? Condition::Kind::kAnd : Condition::Kind::kOr}};
      }
      case Kind::kColumn:
        return {Subject(expr) == Literal(wanted)};
      case Kind::kNot:
        return Where(*expr.arguments[0], !wanted, depth + 1);
      case Kind::kAnd:
      case Kind::kOr:
        return OfConnective(expr, wanted, depth);
      case Kind::kCompare:
        return OfComparison(expr, wanted);
      default:
        return !expr.arguments.empty() && expr.arguments[0]->kind == Kind::kColumn
                   ? OfTest(expr, wanted)
                   : AnyRow();
    }
  }

 private:
  colonnade::Where Subject(const Expr& column) const {
    const size_t position =
        table_.columns[std::ranges::find(table_.slots, column.slot) - table_.slots.begin()];
    return colonnade::Where(table_.store->shape().columns()[position].name);
  }

  Pushdown OfConnective(const Expr& expr, bool wanted, size_t depth) const {
    const bool needs_all = (expr.kind == Kind::kAnd) == wanted;
    Pushdown all{{.kind = needs_all ? Condition::Kind::kAnd : Condition::Kind::kOr}};
    for (const ExprPtr& argument : expr.arguments) {
      Pushdown one = Where(*argument, wanted, depth + 1);
      all.is_exact &= one.is_exact;
      if (one.condition != Condition()) {
        all.condition.operands.push_back(std::move(one.condition));
      } else if (!needs_all) {
        return one;
      }
    }
    return all;
  }

  Pushdown OfComparison(const Expr& expr, bool wanted) const {
    const bool is_mirrored = expr.arguments[0]->is_constant();
    const Expr& column = *expr.arguments[is_mirrored ? 1 : 0];
    const Expr& value = *expr.arguments[is_mirrored ? 0 : 1];
    if (column.kind != Kind::kColumn || !value.is_constant()) return AnyRow();
    const Comparison comparison = is_mirrored ? Mirrored(expr.comparison) : expr.comparison;
    return {Subject(column).Compare(wanted ? comparison : Opposite(comparison),
                                    {LiteralOf(value.type, value.constant)})};
  }

  // REQUIRES: the first argument is a column.
  Pushdown OfTest(const Expr& expr, bool wanted) const {
    const Expr& column = *expr.arguments[0];
    if (expr.kind == Kind::kIsNull)
      return {wanted ? !Subject(column).Exists() : Subject(column).Exists()};
    if (!wanted) return AnyRow();
    if (expr.set) {
      std::vector<Literal> literals;
      for (const Datum& value : expr.set->values())
        literals.push_back(LiteralOf(column.type, value));
      return {Subject(column).In(std::move(literals))};
    }
    if (expr.kind != Kind::kCall || (expr.name != "=^" && expr.name != "=$")) return AnyRow();
    const Expr& affix = *expr.arguments[1];
    if (!affix.is_constant() || affix.constant.is_null()) return AnyRow();
    return {Subject(column).Compare(expr.name == "=^" ? kStartsWith : kEndsWith,
                                    {affix.constant.bytes()})};
  }

  const TableSource& table_;
};

}  // namespace

Pushdown PushDown(const ExprPtr& where, const TableSource& table) {
  return where ? Translator(table).Where(*where, /*wanted=*/true, 0) : Pushdown();
}

}  // namespace colonnade::query
