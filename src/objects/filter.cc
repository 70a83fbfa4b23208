#include "objects/filter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "avro/internal.h"
#include "avro/logical_types.h"
#include "model/query_rules.h"
#include "model/text.h"
#include "objects/cell_text.h"
#include "query/evaluate.h"
#include "query/operations.h"

namespace colonnade::objects {
namespace {

using avro::Type;
using avro::Value;

bool IsNumeric(const avro::Node& type) {
  return type.type >= Type::kInt && type.type <= Type::kDouble;
}

Comparison ComparisonOf(Filter::Op op) {
  using enum Comparison;
  constexpr Comparison kOfOp[] = {kIn, kNotEqual, kLess, kLessOrEqual, kGreater, kGreaterOrEqual};
  return kOfOp[static_cast<size_t>(op)];
}

// Returns a scalar as the engine has it. An enum is the position of its symbol, and NaN is NULL.
std::pair<DataType, Datum> DatumOf(const Value& value) {
  if (const auto* const integer = std::get_if<int64_t>(&value.data()))
    return {{TypeKind::kInteger}, Datum::OfInteger(*integer)};
  if (const auto* const real = std::get_if<double>(&value.data()))
    return {{TypeKind::kDouble}, Datum::OfDouble(*real)};
  return {{TypeKind::kBytes}, Datum::OfBytes(value.As<std::string_view>())};
}

query::ExprPtr Truth(bool truth) {
  return query::Constant({TypeKind::kBoolean}, Datum::OfBoolean(truth));
}

bool Holds(const query::Expr& condition, RowBatch& row) {
  query::Context context;
  return query::Evaluate(condition, row, context).front().boolean();
}

Filter Chain(Filter::Kind kind, Filter left, Filter right) {
  Filter chain{kind};
  if (left.kind == kind) {
    chain = std::move(left);
  } else {
    chain.members.push_back(std::move(left));
  }
  chain.members.push_back(std::move(right));
  return chain;
}

}  // namespace

Filter operator&&(Filter left, Filter right) {
  return Chain(Filter::Kind::kAll, std::move(left), std::move(right));
}
Filter operator||(Filter left, Filter right) {
  return Chain(Filter::Kind::kAny, std::move(left), std::move(right));
}

const Value* BoundFilter::Test::SubjectIn(const Value& of_field) const {
  if (!entry) return &of_field;
  return of_field.type() == Type::kMap && of_field.entries().contains(*entry) ? &of_field[*entry]
                                                                              : nullptr;
}

void BoundFilter::Test::Load(const Value* subject, RowBatch& row) const {
  row.columns[is_missing] = {Datum::OfBoolean(subject == nullptr || subject->is_null())};
  for (const auto& [operand, slot] : operands) {
    const bool is_of_branch = subject != nullptr && &subject->node() == &operand.node();
    row.columns[slot] = {is_of_branch ? DatumOf(*subject).second : Datum()};
  }
}

BoundFilter::BoundFilter(const Filter& filter, const Layout& layout)
    : expr_(Bind(filter, layout, 0, condition_)) {}

query::ExprPtr BoundFilter::Bind(const Filter& filter, const Layout& layout, size_t depth,
                                 Condition& condition) {
  CheckConditionDepth(depth + 3);  // A test, and the range of keys, add levels.
  if (filter.kind != Filter::Kind::kTest) {
    const bool is_any = filter.kind == Filter::Kind::kAny;
    if (is_any) condition.kind = Condition::Kind::kOr;
    std::vector<query::ExprPtr> members;
    members.reserve(filter.members.size());
    for (const Filter& member : filter.members)
      members.push_back(Bind(member, layout, depth + 1, condition.operands.emplace_back()));
    if (members.empty()) return Truth(!is_any);
    return query::Connect(is_any ? query::Expr::Kind::kOr : query::Expr::Kind::kAnd,
                          std::move(members));
  }
  Test& test =
      tests_.emplace_back(Test{layout.FieldIndex(filter.field), filter.entry, slots_.New()});
  const FieldLayout& field = layout.fields()[test.field];
  const avro::Node* const map = field.field->type->FindBranch("map");
  if (test.entry && map == nullptr)
    throw avro::FieldError(Code::kInvalidArgument, "it is no map", filter.field);
  BindOperands(filter, test.entry ? *map->items : *field.field->type, test);

  std::vector<query::ExprPtr> outcomes;
  for (const auto& [operand, slot] : test.operands) {
    const auto [type, value] = DatumOf(operand);
    outcomes.push_back(query::Compare(ComparisonOf(filter.op),
                                      query::ColumnExpr({slot, type}, filter.field),
                                      query::Constant(type, value)));
  }
  outcomes.push_back(Truth(filter.op == Filter::Op::kNotEqual));  // For NaN, or another branch.
  test.expr = query::Case({query::ColumnExpr({test.is_missing, {TypeKind::kBoolean}}, filter.field),
                           Truth(filter.if_missing == Filter::IfMissing::kKeep),
                           query::Coalesce(std::move(outcomes))});

  condition = ConditionOf(filter, test, layout);
  const std::string qualifier =
      field.place.qualifier.value_or(EntryQualifier(test.entry.value_or("")));
  fields_.insert(test.field);
  columns_.insert({{field.place.family, qualifier},
                   {field.place.family, qualifier + std::string(kCompanionSuffix)},
                   {field.place.family, field.companion}});
  return test.expr;
}

void BoundFilter::BindOperands(const Filter& filter, const avro::Node& type, Test& test) {
  const std::vector<const avro::Node*> branches = type.alternatives_but_null();
  for (const avro::Node* branch : branches) {
    const bool is_number =
        IsNumeric(*branch) || (avro::IsDecimal(*branch) && filter.operand.is_number);
    if (branches.size() > 1 && is_number != filter.operand.is_number) continue;
    if (branch->type == Type::kEnum && !branch->FindSymbol(filter.operand.text)) continue;
    // Such bytes are equal when their numbers are, but they neither sort nor look like those.
    if (avro::IsDecimal(*branch) &&
        (filter.op > Filter::Op::kNotEqual || filter.operand.is_number ||
         avro::SpellsNumber(filter.operand.text))) {
      throw avro::FieldError(Code::kInvalidArgument,
                             "a decimal can only be tested for equality with its bytes",
                             filter.field);
    }
    if (std::optional<Value::Data> data = FromCellText(*branch, filter.operand.text)) {
      test.operands.emplace_back(Value(*branch, *std::move(data)), slots_.New());
    }
  }
  if (!test.operands.empty()) return;
  throw avro::FieldError(Code::kInvalidArgument,
                         fmt::format("{} cannot be compared with {}", avro::Described(type),
                                     Quoted(filter.operand.text)),
                         filter.field);
}

bool BoundFilter::Passes(const Test& test, const Value* subject) {
  trial_.columns.resize(slots_.count());
  test.Load(subject, trial_);
  return Holds(*test.expr, trial_);
}

bool BoundFilter::Passes(const Value& object) const {
  if (expr_->is_constant()) return expr_->constant.boolean();
  RowBatch row{.size = 1, .columns = std::vector<std::vector<Datum>>(slots_.count())};
  for (const Test& test : tests_) test.Load(test.SubjectIn(object.items()[test.field]), row);
  return Holds(*expr_, row);
}

Condition BoundFilter::ConditionOf(const Filter& filter, const Test& test, const Layout& layout) {
  const FieldLayout& field = layout.fields()[test.field];
  const Value& operand = test.operands.front().first;
  const avro::Node& type = operand.node();
  const bool is_real = type.type == Type::kFloat || type.type == Type::kDouble;
  // Where a cell's text may not compare as its value does, every row is a candidate.
  const auto is_misleading = [&](const AvroCell& cell) {
    return cell.is_mixed || (is_real && cell.base != nullptr && cell.base->type != type.type);
  };
  if (test.entry.has_value() != (field.container != nullptr) ||
      std::ranges::any_of(field.cells, is_misleading) || type.default_symbol ||
      (is_real && (filter.op == Filter::Op::kNotEqual || std::isnan(operand.As<double>())))) {
    return {};
  }
  const Where column(field.place.family,
                     test.entry ? EntryQualifier(*test.entry) : *field.place.qualifier);
  std::vector<Literal> symbols;
  for (const std::string& symbol : type.symbols) {
    if (const Value value = Value::Of(type, symbol); Passes(test, &value)) {
      symbols.emplace_back(symbol);
    }
  }
  const Literal literal =
      IsNumeric(type) ? Literal::Number(ToCellText(operand)) : ToCellText(operand);
  Condition stored = type.type == Type::kEnum ? column.In(symbols)
                                              : column.Compare(ComparisonOf(filter.op), {literal});
  const bool may_be_missing =
      test.entry || field.cells[layout.version()].type->FindBranch("null") != nullptr;
  if (Passes(test, test.SubjectIn(field.initial)) || (may_be_missing && Passes(test, nullptr))) {
    return std::move(stored) || !column.Exists();
  }
  return stored;
}

}  // namespace colonnade::objects
