#include "sql/bind/expressions.h"

#include <fmt/core.h>
#include <algorithm>
#include "model/number.h"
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
    ExprPtr number = query::NumberConstant(literal.text);
    if (!number && !Number::Parse(literal.text))
      throw Error(Code::kBadValue,
                  fmt::format("{} is beyond what a number can be", Quoted(literal.text)));
    if (!number) return query::Constant({TypeKind::kUntypedNumber}, Datum::OfBytes(literal.text));
    if (number->type.kind == TypeKind::kInteger || !Number::Parse(literal.text)) return number;
    Bound spelled = *number;
    spelled.name = literal.text;
    return std::make_shared<const Bound>(std::move(spelled));
  }
  ExprPtr value = query::Cast(query::Constant({}, Datum::OfBytes(literal.text)), {literal.type});
  if (literal.type != TypeKind::kDecimal) return value;
  const auto scale = static_cast<uint8_t>(value->constant.decimal().scale);
  return query::Constant({TypeKind::kDecimal, kMaxDecimalDigits, scale}, value->constant);
}

const SelectItem* FindAlias(const ExprBinder& in, const Expr& column) {
  const auto found = std::ranges::find_if(in.aliases, [&column](const SelectItem& item) {
    return !column.table && column.qualifier == Pattern() && item.alias &&
           EqualsIgnoringCase(item.alias->text, column.name);
  });
  return found == in.aliases.end() ? nullptr : &*found;
}

ExprPtr BindColumn(const ExprBinder& in, const Expr& expr) {
  if (const ScopeColumn* const column = in.scope.Find(expr)) {
    if (expr.qualifier.kind <= Pattern::Kind::kExact)
      return in.scope.ValueOf(*column, expr.qualifier.text, expr.source);
    throw Error(
        Code::kInvalidArgument,
        fmt::format("{} stands where one column is needed: name a qualifier, or use CELLS(table)",
                    expr.source));
  }
  const SelectItem* const item = FindAlias(in, expr);
  if (item == nullptr) in.scope.FailToFind(expr.table, expr.name, expr.source);
  ExprBinder without_aliases = in;
  without_aliases.aliases = {};
  return without_aliases.Bind(item->expr);
}

// The first operand is the subject, unless that is given, and the rest are values.
Arguments BindOperands(const ExprBinder& in, const Expr& expr, const ExprPtr& subject = nullptr) {
  Arguments operands;
  for (const Expr& operand : expr.arguments)
    operands.push_back(!operands.empty() ? in.BindValue(operand)
                       : subject         ? subject
                                         : in.Bind(operand));
  return operands;
}

ExprPtr CallFunction(const std::string& name, Arguments arguments, Binder& binder) {
  if ((name == "=~" || name == "REGEXP") && arguments.size() == 2) {
    const Bound& pattern = *arguments[1];
    if (!pattern.is_constant() || !IsString(pattern.type.kind) || pattern.constant.is_null())
      throw Error(Code::kInvalidArgument, "a regular expression must be a constant string");
    return query::Matches(arguments[0], binder.patterns().Compile(
                                            Pattern::Regex(std::string(pattern.constant.bytes()))));
  }
  const std::vector<query::Function>& functions = query::AllFunctions();
  if (std::ranges::count(functions, name, &query::Function::name) != 0)
    return query::CallFunction(name, std::move(arguments));
  std::vector<std::string> names = {"AVG", "COUNT", "MAX", "MIN", "NOW", "SUM", "WRITETIME"};
  for (const query::Function& known : functions) names.emplace_back(known.name);
  throw Error(Code::kNotImplemented,
              fmt::format("there is no function {}{}", name, Suggestion(names, name)));
}

ExprPtr IsNotDistinct(const ExprPtr& a, const ExprPtr& b) {
  return query::Coalesce({query::Compare(Comparison::kIn, a, b),
                          query::Connect(Bound::Kind::kAnd, {query::IsNull(a), query::IsNull(b)})});
}

ExprPtr ApplyOperator(const std::string& name, Arguments in, Binder& binder) {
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
  if (name == "IS TRUE") return query::IsTrue(in[0]);
  if (name == "EXISTS") return query::Not(query::IsNull(in[0]));
  if (name == "IS FALSE") return query::IsTrue(query::Not(in[0]));
  if (name == "IS NOT DISTINCT FROM") return IsNotDistinct(in[0], in[1]);
  if (name == "IS DISTINCT FROM") return query::Not(IsNotDistinct(in[0], in[1]));
  if (name == "BETWEEN") {
    return query::Connect(Bound::Kind::kAnd,
                          {query::Compare(Comparison::kGreaterOrEqual, in[0], in[1]),
                           query::Compare(Comparison::kLessOrEqual, in[0], in[2])});
  }
  if (name == "CASE WHEN") return query::Case(std::move(in));
  if (name != "IN" && name != "CASE") return CallFunction(name, std::move(in), binder);
  const ExprPtr subject = in.front();
  in.erase(in.begin());
  if (name == "IN") return query::In(subject, std::move(in));
  for (size_t when = 0; when + 1 < in.size(); when += 2)
    in[when] = query::Compare(Comparison::kIn, subject, in[when]);
  return query::Case(std::move(in));
}

bool IsTest(const Expr& expr) {
  constexpr std::string_view kOthers[] = {"=^",      "=$",   "=~",    "REGEXP", "IN",
                                          "BETWEEN", "LIKE", "ILIKE", "EXISTS"};
  return !expr.arguments.empty() &&
         (std::ranges::count(kComparisons, expr.name, [](const auto& it) { return it.first; }) !=
              0 ||
          std::ranges::count(kOthers, expr.name) != 0);
}

// Returns the encoded key that a tuple, or the text of a key, stands for.
ExprPtr BindKey(const ExprBinder& in, const Expr& expr, const TableShape& shape) {
  const auto constant = [&in](const Expr& written, DataType type) {
    ExprPtr value = query::Cast(in.BindValue(written), type);
    if (value->is_constant() && !value->constant.is_null()) return value;
    throw Error(Code::kInvalidArgument,
                "ROW is compared with constants that are not NULL: test the key's columns instead");
  };
  if (expr.kind != Expr::Kind::kTuple)
    return query::Constant({},
                           Datum::OfBytes(shape.KeyOfText(constant(expr, {})->constant.bytes())));
  if (expr.arguments.size() != shape.key().size()) {
    throw Error(Code::kInvalidArgument,
                fmt::format("{} values are given for a primary key of {} columns",
                            expr.arguments.size(), shape.key().size()));
  }
  std::vector<ExprPtr> parts;  // They hold the bytes of the row.
  std::vector<Datum> row(shape.columns().size());
  for (const size_t position : shape.key()) {
    parts.push_back(constant(expr.arguments[parts.size()], shape.columns()[position].type));
    row[position] = parts.back()->constant;
  }
  return query::Constant({}, Datum::OfBytes(shape.EncodeKey(row)));
}

// Binds a comparison of ROW, for a key of several columns, as one of encoded keys. Returns null for
// anything else.
ExprPtr BindKeyTest(const ExprBinder& in, const Expr& test) {
  if (test.name.size() > 2 && test.name != "BETWEEN") return nullptr;
  const auto row = std::ranges::find_if(test.arguments, [&in](const Expr& operand) {
    const ScopeColumn* const column =
        operand.kind == Expr::Kind::kColumn && EqualsIgnoringCase(operand.name, "ROW")
            ? in.scope.Find(operand)
            : nullptr;
    return column != nullptr && column->is_whole_key;
  });
  if (row == test.arguments.end() || (test.name.starts_with('=') && test.name != "="))
    return nullptr;
  query::TableSource& table = *in.scope.Find(*row)->source;
  Arguments keys;
  for (const Expr& operand : test.arguments) {
    keys.push_back(&operand == &*row ? table.ValueOf({.kind = StoredColumn::Kind::kRowKey}, "ROW")
                                     : BindKey(in, operand, table.shape()));
  }
  return ApplyOperator(test.name, std::move(keys), in.scope.binder());
}

// The subject of a test may be many columns, any of which may pass it.
ExprPtr BindOperator(const ExprBinder& in, const Expr& expr) {
  const auto apply = [&](const ExprPtr& subject) {
    return ApplyOperator(expr.name, BindOperands(in, expr, subject), in.scope.binder());
  };
  if (!IsTest(expr)) return apply(nullptr);
  if (ExprPtr test = BindKeyTest(in, expr)) return test;
  const Expr& subject = expr.arguments.front();
  const bool has_pattern =
      subject.kind == Expr::Kind::kColumn && subject.qualifier.kind > Pattern::Kind::kExact;
  const ScopeColumn* const family = has_pattern ? in.scope.Find(subject) : nullptr;
  if (family != nullptr && family->source && !family->is_whole_key &&
      family->source->shape().columns()[family->position].id != 0) {
    in.scope.binder().patterns().Compile(subject.qualifier);
    query::TableSource& table = *family->source;
    return table.AnyMatch(family->position, subject.qualifier,
                          table.shape().TypeOf(family->position, subject.qualifier), apply);
  }
  const bool meets_literal = expr.arguments.back().kind == Expr::Kind::kLiteral;
  return apply(meets_literal ? in.BindSubject(subject) : nullptr);
}

ExprPtr BindWriteTime(const ExprBinder& in, const Expr& call) {
  const Expr* const argument = call.arguments.size() == 1 ? call.arguments.data() : nullptr;
  const ExprPtr value = argument != nullptr ? in.Bind(*argument) : nullptr;
  const ScopeColumn* const column =
      value && argument->kind == Expr::Kind::kColumn ? in.scope.Find(*argument) : nullptr;
  if (column == nullptr || !column->source || column->is_whole_key ||
      (column->is_of_families() && column->position == 0))
    throw Error(Code::kInvalidArgument, "WRITETIME takes one column of a table");
  return column->source->ValueOf(
      {StoredColumn::Kind::kWriteTime, column->position, Pattern::Exact(argument->qualifier.text)},
      fmt::format("WRITETIME({})", value->name));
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
      counts_rows ? query::Constant(kTruth, Datum::OfBoolean(true)) : inner.BindSubject(argument),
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
  if (expr.name == "WRITETIME") return BindWriteTime(in, expr);
  if (expr.name == "REGEXP") return BindOperator(in, expr);
  return CallFunction(expr.name, BindOperands(in, expr), in.scope.binder());
}

ExprPtr BindSubquery(const ExprBinder& in, const Expr& expr) {
  Binder& binder = in.scope.binder();
  const BoundQuery bound = BindQuery(*expr.query, binder, &in.scope, in.common_tables,
                                     /*needs_one_row=*/expr.name == "EXISTS");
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
    query::Assignment value{binder.NewSlot(), bound.outputs.front().Value()};
    query::MakeComparable(node.arguments[0], value.value);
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
      return BindOperator(in, expr);
    case Expr::Kind::kTuple:
      throw Error(
          Code::kNotImplemented,
          "Colonnade's SQL has no row values, except beside ROW: compare the columns one by one");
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
  const bool may_be_string = expr.kind == Expr::Kind::kColumn && !expr.table &&
                             expr.qualifier == Pattern() && expr.source.starts_with('"');
  if (!may_be_string || scope.Find({}, expr.name, expr.source) || FindAlias(*this, expr) != nullptr)
    return Bind(expr);
  scope.RefuseIfOuter({}, expr.name, expr.source);
  return BindLiteral(expr.name);
}

ExprPtr ExprBinder::BindSubject(const Expr& expr) const {
  const std::optional<Expr> column = scope.AsQuotedColumn(expr);
  return Bind(column ? *column : expr);
}

query::OrderKey ExprBinder::BindOrder(const OrderKey& key, ExprPtr value) const {
  // The text of a key is not in the order of the rows.
  if (value->kind == Bound::Kind::kCall && value->name == "ROW") value = value->arguments.front();
  if (key.is_numeric && !IsNumeric(value->type.kind)) {
    if (!IsString(value->type.kind))
      scope.binder().Fail(Code::kTypeMismatch, key.expr.source,
                          fmt::format("NUMERIC is for text, and this is {}", value->type.Name()));
    value = query::Numeric(std::move(value));
  }
  return {std::move(value), key.descending, key.nulls_first};
}

ExprPtr ExprBinder::BindCondition(const std::optional<Expr>& expr) const {
  if (!expr) return nullptr;
  return scope.binder().At(expr->source, [&] { return query::AsCondition(Bind(*expr), clause); });
}

}  // namespace colonnade::sql
