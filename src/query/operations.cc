#include "query/operations.h"

#include <fmt/core.h>
#include <algorithm>
#include "colonnade/error.h"
#include "model/types.h"
#include "query/cast.h"
#include "query/value_set.h"

namespace colonnade::query {
namespace {

using enum TypeKind;
using Kind = Expr::Kind;

constexpr DataType kTruth{kBoolean};

// Casts two operands so that they have a comparator. Numbers keep their kinds, since no one kind
// holds them all exactly.
void MakeComparable(ExprPtr& left, ExprPtr& right) {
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

}  // namespace

ExprPtr AsCondition(ExprPtr expr, std::string_view place) {
  expr = Meeting(std::move(expr), kTruth);
  if (expr->type == kTruth) return expr;
  throw Error(Code::kTypeMismatch,
              fmt::format("{} needs a condition, and {} is {}: compare it with something", place,
                          ToText(*expr), expr->type.Name()));
}

ExprPtr AsNumber(ExprPtr expr, std::string_view place) {
  const DataType loose{expr->type.kind == kNull ? kInteger : kDouble};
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

// The constants that need no cast of the probe become one set. Each other item is an equality.
ExprPtr In(ExprPtr probe, std::vector<ExprPtr> list) {
  auto set = std::make_shared<ValueSet>(probe->type.kind);
  std::vector<ExprPtr> alternatives;
  for (ExprPtr& item : list) {
    ExprPtr same_probe = probe;
    MakeComparable(same_probe, item);
    if (same_probe == probe && item->is_constant()) {
      set->Add(item->type.kind, item->constant);
    } else {
      alternatives.push_back(Compare(Comparison::kIn, probe, std::move(item)));
    }
  }
  if (alternatives.size() < list.size()) {
    set->Seal();
    alternatives.insert(
        alternatives.begin(),
        Make({.kind = Kind::kIn, .type = kTruth, .arguments = {probe}, .set = std::move(set)}));
  }
  return Connect(Kind::kOr, std::move(alternatives));
}

DataType PrepareProbe(ExprPtr& probe, DataType values) {
  ExprPtr stand_in = ColumnExpr({.type = values}, "the subquery");
  MakeComparable(probe, stand_in);
  return stand_in->type;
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
