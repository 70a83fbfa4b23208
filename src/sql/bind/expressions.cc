#include "sql/bind/expressions.h"

#include <fmt/core.h>
#include <algorithm>
#include "model/text.h"
#include "model/types.h"
#include "query/cast.h"
#include "query/functions.h"
#include "query/operations.h"
#include "sql/bind/names.h"

namespace colonnade::sql {
namespace {

using query::Arguments;
using query::ExprPtr;
using Bound = query::Expr;

constexpr DataType kTruth{TypeKind::kBoolean};

constexpr std::pair<std::string_view, Comparison> kComparisons[] = {
    {"=", Comparison::kIn},      {"<>", Comparison::kNotEqual},
    {"<", Comparison::kLess},    {"<=", Comparison::kLessOrEqual},
    {">", Comparison::kGreater}, {">=", Comparison::kGreaterOrEqual}};

ExprPtr BindLiteral(const Literal& literal) {
  if (literal.type == TypeKind::kNull) return query::Constant({TypeKind::kNull}, {});
  if (literal.type == TypeKind::kUntyped && literal.is_number) {
    if (ExprPtr number = query::NumberConstant(literal.text)) return number;
    throw Error(Code::kBadValue,
                fmt::format("{} is beyond what a DOUBLE can hold", Quoted(literal.text)));
  }
  ExprPtr value = query::Cast(query::Constant({}, Datum::OfBytes(literal.text)), {literal.type});
  if (literal.type != TypeKind::kDecimal) return value;
  const auto scale = static_cast<uint8_t>(value->constant.decimal().scale);
  return query::Constant({TypeKind::kDecimal, kMaxDecimalDigits, scale}, value->constant);
}

const SelectItem* FindAlias(const ExprBinder& in, const Expr& column) {
  const auto found = std::ranges::find_if(in.aliases, [&column](const SelectItem& item) {
    return !column.table && item.alias && EqualsIgnoringCase(item.alias->text, column.name);
  });
  return found == in.aliases.end() ? nullptr : &*found;
}

ExprPtr BindColumn(const ExprBinder& in, const Expr& expr) {
  if (const std::optional<size_t> place = in.scope.Find(expr.table, expr.name, expr.source))
    return in.scope.ValueOf(in.scope.columns()[*place]);
  const SelectItem* const item = FindAlias(in, expr);
  if (item == nullptr) in.scope.FailToFind(expr.table, expr.name, expr.source);
  ExprBinder without_aliases = in;
  without_aliases.aliases = {};
  return without_aliases.Bind(item->expr);
}

// The first operand is the subject, and the rest are values.
Arguments BindOperands(const ExprBinder& in, const Expr& expr) {
  Arguments operands;
  for (const Expr& operand : expr.arguments)
    operands.push_back(operands.empty() ? in.Bind(operand) : in.BindValue(operand));
  return operands;
}

ExprPtr CallFunction(const std::string& name, Arguments arguments) {
  const std::vector<query::Function>& functions = query::AllFunctions();
  const auto function = std::ranges::find(functions, name, &query::Function::name);
  if (function == functions.end()) {
    std::vector<std::string> names = {"AVG", "COUNT", "MAX", "MIN", "NOW", "SUM"};
    for (const query::Function& known : functions) names.emplace_back(known.name);
    throw Error(Code::kNotImplemented,
                fmt::format("there is no function {}{}", name, Suggestion(names, name)));
  }
  const auto [_, least, most, bind] = *function;
  if (arguments.size() >= least && arguments.size() <= most)
    return bind(name, std::move(arguments));
  const std::string counts = least == most      ? std::to_string(least)
                             : most == SIZE_MAX ? fmt::format("{} or more", least)
                                                : fmt::format("{} or {}", least, most);
  throw Error(Code::kInvalidArgument, fmt::format("{} takes {} argument{}, not {}", name, counts,
                                                  most == 1 ? "" : "s", arguments.size()));
}

ExprPtr IsTrue(ExprPtr condition) {
  return query::Coalesce({query::AsCondition(std::move(condition), "IS"),
                          query::Constant(kTruth, Datum::OfBoolean(false))});
}

ExprPtr IsNotDistinct(const ExprPtr& a, const ExprPtr& b) {
  return query::Coalesce({query::Compare(Comparison::kIn, a, b),
                          query::Connect(Bound::Kind::kAnd, {query::IsNull(a), query::IsNull(b)})});
}

ExprPtr ApplyOperator(const std::string& name, Arguments in) {
  for (const auto& [symbol, comparison] : kComparisons) {
    if (name == symbol) return query::Compare(comparison, in[0], in[1]);
  }
  if (name == "AND" || name == "OR")
    return query::Connect(name == "AND" ? Bound::Kind::kAnd : Bound::Kind::kOr, std::move(in));
  if (name == "NOT") return query::Not(in[0]);
  if (name.size() == 1 && in.size() == 2) return query::Arithmetic(name[0], in[0], in[1]);
  if (name == "-") return query::Negate(in[0]);
  if (name == "+") return in[0];
  if (name == "IS NULL") return query::IsNull(in[0]);
  if (name == "IS TRUE") return IsTrue(in[0]);
  if (name == "IS FALSE") return IsTrue(query::Not(in[0]));
  if (name == "IS NOT DISTINCT FROM") return IsNotDistinct(in[0], in[1]);
  if (name == "IS DISTINCT FROM") return query::Not(IsNotDistinct(in[0], in[1]));
  if (name == "BETWEEN") {
    return query::Connect(Bound::Kind::kAnd,
                          {query::Compare(Comparison::kGreaterOrEqual, in[0], in[1]),
                           query::Compare(Comparison::kLessOrEqual, in[0], in[2])});
  }
  if (name == "CASE WHEN") return query::Case(std::move(in));
  if (name != "IN" && name != "CASE") return CallFunction(name, std::move(in));
  const ExprPtr subject = in.front();
  in.erase(in.begin());
  if (name == "IN") return query::In(subject, std::move(in));
  for (size_t when = 0; when + 1 < in.size(); when += 2)
    in[when] = query::Compare(Comparison::kIn, subject, in[when]);
  return query::Case(std::move(in));
}

ExprPtr BindAggregate(const ExprBinder& in, const Expr& expr, query::AggregateFunction function) {
  if (in.aggregates == nullptr) {
    throw Error(Code::kInvalidArgument,
                fmt::format("{} cannot be used in {}{}", expr.name, in.clause,
                            in.clause == "WHERE" ? ": test it in HAVING" : ""));
  }
  if (expr.arguments.size() != 1)
    throw Error(Code::kInvalidArgument,
                fmt::format("{} takes 1 argument, not {}", expr.name, expr.arguments.size()));
  const Expr& argument = expr.arguments.front();
  const bool counts_rows = function == query::AggregateFunction::kCount &&
                           argument.kind == Expr::Kind::kStar && !argument.table;
  const ExprBinder inner{in.scope, "another aggregate", in.common_tables, in.aliases};
  query::AggregateCall call = query::AggregateCall::Of(
      function,
      counts_rows ? query::Constant(kTruth, Datum::OfBoolean(true)) : inner.Bind(argument),
      expr.is_distinct);
  const auto same =
      std::ranges::find_if(*in.aggregates, [&call](const query::AggregateCall& other) {
        return other.function == call.function && other.is_distinct == call.is_distinct &&
               IsSame(*other.argument, *call.argument);
      });
  if (same != in.aggregates->end()) return query::ColumnExpr(same->result, same->Text());
  if (in.aggregates->size() == kMaxResultColumns)
    throw Error(Code::kLimitExceeded,
                fmt::format("a SELECT has at most {} aggregates", kMaxResultColumns));
  call.result.slot = in.scope.binder().NewSlot();
  in.aggregates->push_back(call);
  return query::ColumnExpr(call.result, call.Text());
}

ExprPtr BindCall(const ExprBinder& in, const Expr& expr) {
  if (const std::optional<query::AggregateFunction> function = query::AggregateNamed(expr.name))
    return BindAggregate(in, expr, *function);
  if (expr.is_distinct)
    throw Error(Code::kInvalidArgument,
                fmt::format("DISTINCT is for aggregates, and {} is none", expr.name));
  if ((expr.name == "NOW" || expr.name == "CURRENT_DATE") && expr.arguments.empty()) {
    ExprPtr now =
        query::Constant({TypeKind::kTimestampTz}, Datum::OfInteger(in.scope.binder().now()));
    return expr.name == "NOW" ? now
                              : query::Cast(now, {TypeKind::kDate}, query::CastMode::kExplicit);
  }
  return CallFunction(expr.name, BindOperands(in, expr));
}

ExprPtr BindSubquery(const ExprBinder& in, const Expr& expr) {
  Binder& binder = in.scope.binder();
  const BoundQuery bound = BindQuery(*expr.query, binder, &in.scope, in.common_tables);
  query::Subquery subquery{bound.plan, bound.outputs.front().column};
  Bound node{.kind = Bound::Kind::kExists, .type = kTruth, .arguments = BindOperands(in, expr)};
  if (expr.name != "EXISTS" && bound.outputs.size() != 1) {
    throw Error(Code::kInvalidArgument,
                fmt::format("this subquery must have one column, not {}", bound.outputs.size()));
  }
  if (expr.name.empty()) {
    node.kind = Bound::Kind::kScalar;
    node.type = subquery.column.type;
  } else if (expr.name == "IN") {
    node.kind = Bound::Kind::kIn;
    const DataType type = query::PrepareProbe(node.arguments[0], subquery.column.type);
    const query::Assignment value{binder.NewSlot(),
                                  query::Cast(bound.outputs.front().Value(), type)};
    subquery = {query::Project(subquery.plan, {value}), value.column()};
    binder.ReserveWorkspace();
  }
  node.subquery = std::make_shared<const query::Subquery>(std::move(subquery));
  return query::Make(std::move(node));
}

ExprPtr BindNode(const ExprBinder& in, const Expr& expr) {
  switch (expr.kind) {
    case Expr::Kind::kLiteral:
      return BindLiteral(expr.literal);
    case Expr::Kind::kColumn:
      return BindColumn(in, expr);
    case Expr::Kind::kOperator:
      return ApplyOperator(expr.name, BindOperands(in, expr));
    case Expr::Kind::kCall:
      return BindCall(in, expr);
    case Expr::Kind::kCast:
      return query::Cast(in.BindValue(expr.arguments[0]), expr.type,
                         expr.name == "CAST" ? query::CastMode::kExplicit : query::CastMode::kTry);
    case Expr::Kind::kSubquery:
      return BindSubquery(in, expr);
    case Expr::Kind::kStar:
      break;
  }
  throw Error(Code::kHqlParseError, "* can stand only by itself after SELECT, and in COUNT(*)");
}

}  // namespace

ExprPtr ExprBinder::Bind(const Expr& expr) const {
  const Binder::Nesting nesting(scope.binder(), expr.source, 1);
  return scope.binder().At(expr.source, [&] { return BindNode(*this, expr); });
}

ExprPtr ExprBinder::BindValue(const Expr& expr) const {
  const bool may_be_string =
      expr.kind == Expr::Kind::kColumn && !expr.table && expr.source.starts_with('"');
  if (!may_be_string || scope.Find({}, expr.name, expr.source) || FindAlias(*this, expr) != nullptr)
    return Bind(expr);
  scope.RefuseIfOuter({}, expr.name, expr.source);
  return BindLiteral(expr.name);
}

ExprPtr ExprBinder::BindCondition(const std::optional<Expr>& expr) const {
  if (!expr) return nullptr;
  return scope.binder().At(expr->source, [&] { return query::AsCondition(Bind(*expr), clause); });
}

}  // namespace colonnade::sql
