#include "objects/filter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <compare>

#include "avro/internal.h"
#include "avro/logical_types.h"
#include "model/query_rules.h"
#include "model/text.h"
#include "objects/cell_text.h"

namespace colonnade::objects {
namespace {

using avro::Type;
using avro::Value;

bool IsNumeric(const avro::Node& type) {
  return type.type >= Type::kInt && type.type <= Type::kDouble;
}

// REQUIRES: two scalars of one type.
std::partial_ordering Compare(const Value& a, const Value& b) {
  assert(a.data().index() == b.data().index());
  if (const auto* const integer = std::get_if<int64_t>(&a.data())) {
    return *integer <=> std::get<int64_t>(b.data());
  }
  if (const auto* const real = std::get_if<double>(&a.data())) {
    return *real <=> std::get<double>(b.data());
  }
  return a.As<std::string_view>() <=> b.As<std::string_view>();
}

bool Holds(Filter::Op op, std::partial_ordering order) {
  const bool outcomes[] = {order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0};
  return outcomes[static_cast<size_t>(op)];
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

BoundFilter::BoundFilter(const Filter& filter, const Layout& layout, size_t depth)
    : kind_(filter.kind),
      entry_(filter.entry),
      op_(filter.op),
      keeps_missing_(filter.if_missing == Filter::IfMissing::kKeep) {
  CheckConditionDepth(depth + 3);  // A test, and the range of keys, add levels.
  if (kind_ == Filter::Kind::kAny) condition_.kind = Condition::Kind::kOr;
  if (kind_ != Filter::Kind::kTest) {
    for (const Filter& member : filter.members) {
      const BoundFilter& bound = members_.emplace_back(member, layout, depth + 1);
      fields_.insert(bound.fields_.begin(), bound.fields_.end());
      columns_.insert(bound.columns_.begin(), bound.columns_.end());
      condition_.operands.push_back(bound.condition_);
    }
    return;
  }
  const FieldLayout& field =
      layout.fields()[*fields_.insert(layout.FieldIndex(filter.field)).first];
  const avro::Node* const map = field.field->type->FindBranch("map");
  if (entry_ && map == nullptr) {
    throw avro::FieldError(Code::kInvalidArgument, "it is no map", filter.field);
  }
  BindOperands(filter, entry_ ? *map->items : *field.field->type);
  condition_ = ConditionOfTest(field, layout.version());
  const std::string qualifier = field.place.qualifier.value_or(EntryQualifier(entry_.value_or("")));
  columns_ = {{field.place.family, qualifier},
              {field.place.family, qualifier + std::string(kCompanionSuffix)},
              {field.place.family, field.companion}};
}

void BoundFilter::BindOperands(const Filter& test, const avro::Node& type) {
  const std::vector<const avro::Node*> branches = type.alternatives_but_null();
  for (const avro::Node* branch : branches) {
    const bool is_number =
        IsNumeric(*branch) || (avro::IsDecimal(*branch) && test.operand.is_number);
    if (branches.size() > 1 && is_number != test.operand.is_number) continue;
    if (branch->type == Type::kEnum && !branch->FindSymbol(test.operand.text)) continue;
    // Such bytes are equal when their numbers are, but they neither sort nor look like those.
    if (avro::IsDecimal(*branch) && (test.op > Filter::Op::kNotEqual || test.operand.is_number ||
                                     avro::SpellsNumber(test.operand.text))) {
      throw avro::FieldError(Code::kInvalidArgument,
                             "a decimal can only be tested for equality with its bytes",
                             test.field);
    }
    if (std::optional<Value::Data> data = FromCellText(*branch, test.operand.text)) {
      operands_.emplace_back(*branch, *std::move(data));
    }
  }
  if (!operands_.empty()) return;
  throw avro::FieldError(Code::kInvalidArgument,
                         fmt::format("{} cannot be compared with {}", avro::Described(type),
                                     Quoted(test.operand.text)),
                         test.field);
}

bool BoundFilter::ValuePasses(const Value* value) const {
  if (value == nullptr || value->is_null()) return keeps_missing_;
  const auto operand = std::ranges::find(operands_, &value->node(),
                                         [](const Value& bound) { return &bound.node(); });
  return Holds(op_, operand == operands_.end() ? std::partial_ordering::unordered
                                               : Compare(*value, *operand));
}

bool BoundFilter::FieldPasses(const Value& field) const {
  if (!entry_) return ValuePasses(&field);
  return ValuePasses(
      field.type() == Type::kMap && field.entries().contains(*entry_) ? &field[*entry_] : nullptr);
}

bool BoundFilter::Passes(const Value& object) const {
  if (kind_ == Filter::Kind::kTest) return FieldPasses(object.items()[*fields_.begin()]);
  const auto passes = [&object](const BoundFilter& member) { return member.Passes(object); };
  return kind_ == Filter::Kind::kAll ? std::ranges::all_of(members_, passes)
                                     : std::ranges::any_of(members_, passes);
}

Condition BoundFilter::ConditionOfTest(const FieldLayout& field, size_t version) const {
  using enum Comparison;
  constexpr Comparison kOfOp[] = {kIn, kNotEqual, kLess, kLessOrEqual, kGreater, kGreaterOrEqual};
  const Value& operand = operands_.front();
  const avro::Node& type = operand.node();
  const bool is_real = type.type == Type::kFloat || type.type == Type::kDouble;
  // Where a cell's text may not compare as its value does, every row is a candidate.
  const auto is_misleading = [&](const CellType& cell) {
    return cell.is_mixed || (is_real && cell.base != nullptr && cell.base->type != type.type);
  };
  if (entry_.has_value() != (field.container != nullptr) ||
      std::ranges::any_of(field.cells, is_misleading) || type.default_symbol ||
      (is_real && (op_ == Filter::Op::kNotEqual || std::isnan(operand.As<double>())))) {
    return {};
  }
  const Where column(field.place.family, entry_ ? EntryQualifier(*entry_) : *field.place.qualifier);
  std::vector<Literal> symbols;
  for (const std::string& symbol : type.symbols) {
    if (const Value value = Value::Of(type, symbol); ValuePasses(&value)) {
      symbols.emplace_back(symbol);
    }
  }
  const Literal literal =
      IsNumeric(type) ? Literal::Number(ToCellText(operand)) : ToCellText(operand);
  Condition stored = type.type == Type::kEnum
                         ? column.In(symbols)
                         : column.Compare(kOfOp[static_cast<size_t>(op_)], {literal});
  const bool may_be_missing = entry_ || field.cells[version].type->FindBranch("null") != nullptr;
  if (FieldPasses(field.initial) || (may_be_missing && keeps_missing_)) {
    return std::move(stored) || !column.Exists();
  }
  return stored;
}

}  // namespace colonnade::objects
