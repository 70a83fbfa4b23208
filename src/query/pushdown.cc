#include "query/pushdown.h"

#include <algorithm>
#include "model/number.h"
#include "model/types.h"
#include "query/cast.h"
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

// A column that is tested, perhaps as the number that it spells.
struct Operand {
  Subject subject;
  bool is_numeric;

  // Returns nullopt if the cells cannot be compared with the value as they are stored.
  std::optional<Literal> LiteralOf(DataType type, const Datum& value) const {
    const CellType cell = subject.cell;
    if (cell.encoding == Encoding::kUnscaled || (is_numeric && !Number::Parse(value.bytes())))
      return std::nullopt;
    Literal literal(StoredTextOf({type, cell.encoding}, value));
    literal.is_number = is_numeric || IsStoredAsNumber(cell);
    return literal;
  }
};

// SQL's NOT leaves NULL as it is, where that of a Condition takes every other row. So NOT is moved
// down to the tests, each of which fails for a missing column, as it must.
class Translator {
 public:
  explicit Translator(const std::function<std::optional<Subject>(Slot)>& subject_of)
      : subject_of_(subject_of) {}

  // Translates the test that `expr` is `wanted`, and not NULL.
  Pushdown Where(const Expr& expr, bool wanted, size_t depth) const {
    if (depth > kMaxDepth) return AnyRow();
    switch (expr.kind) {
      case Kind::kConstant: {
        const bool holds = !expr.constant.is_null() && expr.constant.boolean() == wanted;
        return {{.kind = holds ? Condition::Kind::kAnd : Condition::Kind::kOr}};
      }
      case Kind::kColumn:
        return OfTruth(expr, wanted);
      case Kind::kNot:
        return Where(*expr.arguments[0], !wanted, depth + 1);
      case Kind::kAnd:
      case Kind::kOr:
        return OfConnective(expr, wanted, depth);
      case Kind::kCompare:
        return OfComparison(expr, wanted);
      default:
        return expr.arguments.empty() ? AnyRow() : OfTest(expr, wanted);
    }
  }

 private:
  std::optional<Operand> OperandOf(const Expr& expr) const {
    const Expr* const argument = ArgumentOfNumeric(expr);
    const Expr& column = argument != nullptr ? *argument : expr;
    if (column.kind != Kind::kColumn || (argument != nullptr && !IsString(column.type.kind)))
      return std::nullopt;
    std::optional<Subject> subject = subject_of_(column.slot);
    if (!subject || subject->implied) return std::nullopt;
    return Operand{*std::move(subject), argument != nullptr};
  }

  Pushdown OfTruth(const Expr& column, bool wanted) const {
    const std::optional<Subject> subject = subject_of_(column.slot);
    if (!subject || (subject->implied && !wanted)) return AnyRow();
    if (subject->implied) return {*subject->implied, /*is_exact=*/false};
    return {subject->where == Literal(wanted)};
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
    const std::optional<Operand> column = OperandOf(*expr.arguments[is_mirrored ? 1 : 0]);
    const Expr& value = *expr.arguments[is_mirrored ? 0 : 1];
    if (!column || !value.is_constant()) return AnyRow();
    std::optional<Literal> literal = column->LiteralOf(value.type, value.constant);
    if (!literal) return AnyRow();
    const Comparison comparison = is_mirrored ? Mirrored(expr.comparison) : expr.comparison;
    return {column->subject.where.Compare(wanted ? comparison : Opposite(comparison),
                                          {*std::move(literal)})};
  }

  Pushdown OfTest(const Expr& expr, bool wanted) const {
    const std::optional<Operand> column = OperandOf(*expr.arguments[0]);
    if (!column) return AnyRow();
    const colonnade::Where& where = column->subject.where;
    const DataType type = expr.arguments[0]->type;
    if (expr.kind == Kind::kIsNull) {
      // A cell that is there is NULL all the same if it spells no number, or is an object's NaN.
      const bool is_exact = !column->is_numeric && type.kind != TypeKind::kDouble;
      return !wanted    ? Pushdown{where.Exists(), is_exact}
             : is_exact ? Pushdown{!where.Exists()}
                        : AnyRow();
    }
    if (!wanted) return AnyRow();
    if (expr.set) {
      std::vector<Literal> literals;
      for (const Datum& value : expr.set->values()) {
        std::optional<Literal> literal = column->LiteralOf(type, value);
        if (!literal) return AnyRow();
        literals.push_back(*std::move(literal));
      }
      return {where.In(std::move(literals))};
    }
    for (const auto& [name, comparison] :
         {std::pair("=^", kStartsWith), std::pair("=$", kEndsWith), std::pair("=~", kMatches)}) {
      if (expr.kind != Kind::kCall || expr.name != name) continue;
      const Expr& pattern = *expr.arguments[1];
      if (pattern.is_constant() && !pattern.constant.is_null())
        return {where.Compare(comparison, {pattern.constant.bytes()})};
    }
    return AnyRow();
  }

  const std::function<std::optional<Subject>(Slot)>& subject_of_;
};

}  // namespace

Pushdown PushDown(const Expr& condition,
                  const std::function<std::optional<Subject>(Slot)>& subject_of) {
  return Translator(subject_of).Where(condition, /*wanted=*/true, 0);
}

}  // namespace colonnade::query
