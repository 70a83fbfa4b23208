#include "query/operations.h"

#include <fmt/core.h>
#include <algorithm>
#include <map>
#include "colonnade/error.h"
#include "model/types.h"
#include "query/cast.h"
#include "query/value_set.h"

namespace colonnade::query {
namespace {

using enum TypeKind;
using Kind = Expr::Kind;

constexpr DataType kTruth{kBoolean};

// An OR of fewer operands stays as it was written, which is how EXPLAIN shows it.
constexpr size_t kLongOr = 100;

// Gathers equalities with constants into one set for each probe, so that a row is tested by one
// binary search.
class EqualitySets {
 public:
  // REQUIRES: the two have a comparator.
  void Add(const ExprPtr& probe, const Expr& constant) {
    const Expr* const argument = ArgumentOfNumeric(*probe);
    const Expr& column = argument != nullptr ? *argument : *probe;
    std::vector<size_t>& alike = places_[column.kind == Kind::kColumn ? column.slot : SIZE_MAX];
    auto place =
        std::ranges::find_if(alike, [&](size_t at) { return IsSame(*sets_[at].first, *probe); });
    if (place == alike.end()) {
      place = alike.insert(place, sets_.size());
      sets_.emplace_back(probe, std::make_shared<ValueSet>(probe->type.kind));
    }
    sets_[*place].second->Add(constant.type.kind, constant.constant);
  }

  // Returns a test for each set, and then `others`.
  std::vector<ExprPtr> Before(const std::vector<ExprPtr>& others) {
    std::vector<ExprPtr> tests;
    for (const auto& [probe, set] : sets_) {
      set->Seal();
      tests.push_back(Make({.kind = Kind::kIn, .type = kTruth, .arguments = {probe}, .set = set}));
    }
    tests.insert(tests.end(), others.begin(), others.end());
    return tests;
  }

 private:
  std::vector<std::pair<ExprPtr, std::shared_ptr<ValueSet>>> sets_;
  std::map<Slot, std::vector<size_t>> places_;  // In `sets_`, by the column that the probe is of.
};

bool IsEqualityOfColumn(const Expr& test) {
  if (test.kind != Kind::kCompare || test.comparison != Comparison::kIn ||
      !test.arguments[1]->is_constant())
    return false;
  const Expr* const argument = ArgumentOfNumeric(*test.arguments[0]);
  return (argument != nullptr ? *argument : *test.arguments[0]).kind == Kind::kColumn;
}

void MakeComparableWithUntyped(ExprPtr& untyped, ExprPtr& other) {
  const TypeKind kind = other->type.kind;
  if (IsNumeric(kind)) {
    untyped = Numeric(std::move(untyped));
    other = Numeric(std::move(other));
  } else if (kind == kUntypedNumber || (IsString(kind) && untyped->type.kind == kUntypedNumber)) {
    for (ExprPtr* side : {&untyped, &other}) {
      if ((*side)->type.kind != kUntypedNumber) *side = Cast(*side, {kUntypedNumber});
    }
  } else if (kind == kNull || (kind == kBoolean && other->is_constant())) {
    other = Cast(std::move(other), untyped->type);
  } else if (!IsString(kind)) {
    untyped = Cast(std::move(untyped), other->type, CastMode::kTry);
  }
}

}  // namespace

void MakeComparable(ExprPtr& left, ExprPtr& right) {
  if (IsUntypedValue(*left)) return MakeComparableWithUntyped(left, right);
  if (IsUntypedValue(*right)) return MakeComparableWithUntyped(right, left);
  left = Meeting(std::move(left), right->type);
  right = Meeting(std::move(right), left->type);
  const TypeKind a = left->type.kind;
  const TypeKind b = right->type.kind;
  if (a == b || (IsNumeric(a) && IsNumeric(b))) return;
  if (!IsTemporal(a) || !IsTemporal(b)) {
    throw Error(Code::kTypeMismatch,
                fmt::format("{} is {} and {} is {}, so they cannot be compared: use CAST",
                            ToText(*left), left->type.Name(), ToText(*right), right->type.Name()));
  }
  // A column that is not cast can be looked up in an index.
  const bool casts_left = a == kDate || (b != kDate && left->is_constant());
  if (casts_left) {
    left = Cast(std::move(left), {b});
  } else {
    right = Cast(std::move(right), {a});
  }
}

ExprPtr AsCondition(ExprPtr expr, std::string_view place) {
  expr = Meeting(std::move(expr), kTruth);
  if (expr->type == kTruth) return expr;
  throw Error(Code::kTypeMismatch,
              fmt::format("{} needs a condition, and {} is {}: compare it with something", place,
                          ToText(*expr), expr->type.Name()));
}

ExprPtr AsNumber(ExprPtr expr, std::string_view place) {
  const DataType loose{expr->type.kind == kNull ? kInteger
                       : IsUntypedValue(*expr)  ? kDecimal
                                                : kDouble};
  expr = Meeting(std::move(expr), loose);
  if (IsNumeric(expr->type.kind)) return expr;
  throw Error(Code::kTypeMismatch,
              fmt::format("{} needs a number, and {} is {}: use CAST or TRY_CAST", place,
                          ToText(*expr), expr->type.Name()));
}

ExprPtr Call(std::string name, DataType type, std::vector<ExprPtr> arguments,
             ScalarFunction function) {
  return Make({.kind = Kind::kCall,
               .type = type,
               .arguments = std::move(arguments),
               .name = std::move(name),
               .function = std::move(function)});
}

ExprPtr Connect(Kind kind, std::vector<ExprPtr> operands) {
  for (ExprPtr& operand : operands)
    operand = AsCondition(std::move(operand), kind == Kind::kAnd ? "AND" : "OR");
  if (kind == Kind::kOr && operands.size() > kLongOr) {
    EqualitySets sets;
    std::erase_if(operands, [&sets](const ExprPtr& test) {
      if (!IsEqualityOfColumn(*test)) return false;
      sets.Add(test->arguments[0], *test->arguments[1]);
      return true;
    });
    operands = sets.Before(operands);
  }
  if (operands.size() == 1) return operands.front();
  return Make({.kind = kind, .type = kTruth, .arguments = std::move(operands)});
}

ExprPtr Not(ExprPtr operand) {
  return Make(
      {.kind = Kind::kNot, .type = kTruth, .arguments = {AsCondition(std::move(operand), "NOT")}});
}

ExprPtr IsNull(ExprPtr operand) {
  return Make({.kind = Kind::kIsNull, .type = kTruth, .arguments = {std::move(operand)}});
}

ExprPtr Compare(Comparison comparison, ExprPtr left, ExprPtr right) {
  MakeComparable(left, right);
  const auto is_null = [](const Expr& expr) {
    return expr.is_constant() && expr.constant.is_null();
  };
  if (is_null(*left) || is_null(*right)) return Constant(kTruth, {});
  return Make({.kind = Kind::kCompare,
               .type = kTruth,
               .arguments = {std::move(left), std::move(right)},
               .comparison = comparison});
}

ExprPtr In(const ExprPtr& probe, std::vector<ExprPtr> list) {
  EqualitySets sets;
  std::vector<ExprPtr> others;
  for (ExprPtr& item : list) {
    ExprPtr comparable = probe;
    MakeComparable(comparable, item);
    if (item->is_constant()) {
      sets.Add(comparable, *item);
    } else {
      others.push_back(Compare(Comparison::kIn, std::move(comparable), std::move(item)));
    }
  }
  return Connect(Kind::kOr, sets.Before(others));
}

ExprPtr IsTrue(ExprPtr condition) {
  return Coalesce(
      {AsCondition(std::move(condition), "IS"), Constant(kTruth, Datum::OfBoolean(false))});
}

ExprPtr Matches(ExprPtr text, PatternMatcher regexp) {
  if (!IsString(text->type.kind)) text = Cast(std::move(text), {kText});
  const ExprPtr pattern = Constant({kBytes}, Datum::OfBytes(regexp.pattern().text));
  return Call("=~", kTruth, {std::move(text), pattern},
              [regexp = std::move(regexp)](const Datum* x, Arena&) {
                return Datum::OfBoolean(regexp.Matches(x->bytes()));
              });
}

ExprPtr Case(std::vector<ExprPtr> arguments) {
  const auto is_result = [&](size_t at) { return at % 2 == 1 || at + 1 == arguments.size(); };
  std::vector<ExprPtr> results;
  for (size_t at = 0; at < arguments.size(); ++at) {
    if (is_result(at)) results.push_back(arguments[at]);
  }
  const DataType type = Unify(results, "the results of CASE");
  for (size_t at = 0; at < arguments.size(); ++at) {
    arguments[at] = is_result(at) ? results[at / 2] : AsCondition(arguments[at], "WHEN");
  }
  return Make({.kind = Kind::kCase, .type = type, .arguments = std::move(arguments)});
}

ExprPtr Coalesce(std::vector<ExprPtr> arguments) {
  const DataType type = Unify(arguments, "the arguments of COALESCE");
  return Make({.kind = Kind::kCoalesce, .type = type, .arguments = std::move(arguments)});
}

void ThrowOverflow(std::string_view operation, TypeKind kind) {
  throw Error(Code::kBadValue, fmt::format("the result of {} is beyond what {} can hold", operation,
                                           DataType{kind}.Name()));
}

}  // namespace colonnade::query
