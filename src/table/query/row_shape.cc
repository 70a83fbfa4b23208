#include "table/query/row_shape.h"

#include <algorithm>

#include "model/number.h"

namespace colonnade {
namespace {

bool Meets(std::string_view value, Comparison comparison,
           const std::vector<std::string>& literals) {
  switch (comparison) {
    case Comparison::kIn:
      return std::binary_search(literals.begin(), literals.end(), value);
    case Comparison::kNotEqual:
      return value != literals.front();
    case Comparison::kLess:
      return value < literals.front();
    case Comparison::kLessOrEqual:
      return value <= literals.front();
    case Comparison::kGreater:
      return value > literals.front();
    case Comparison::kGreaterOrEqual:
      return value >= literals.front();
    case Comparison::kStartsWith:
      return value.starts_with(literals.front());
    default:
      return value.ends_with(literals.front());
  }
}

}  // namespace

ValueTest::ValueTest(const Condition& test, PatternCompiler& patterns)
    : comparison_(test.comparison) {
  for (const Literal& literal : test.literals) {
    if (literal.is_number) {
      numbers_.push_back(Number::Parse(literal.text)->Encode());
    } else {
      strings_.push_back(literal.text);
    }
  }
  std::ranges::sort(strings_);
  std::ranges::sort(numbers_);
  if (comparison_ == Comparison::kMatches) {
    regex_ = patterns.Compile(Pattern::Regex(strings_.front()));
  }
}

bool ValueTest::Passes(std::string_view value) const {
  if (comparison_ == Comparison::kExists || comparison_ == Comparison::kMatches) {
    return regex_.Matches(value);
  }
  if (!strings_.empty() && Meets(value, comparison_, strings_)) return true;
  if (numbers_.empty()) return false;
  const std::optional<Number> number = Number::Parse(value);
  return number && Meets(number->Encode(), comparison_, numbers_);
}

size_t RowShape::FieldOf(const ColumnName& column) {
  const FamilyLayout& family = layout_->GetFamily(column.family, Code::kUnknownFamily);
  const auto [known, is_new] = value_fields_[family.name].try_emplace(column.qualifier, size());
  if (is_new) slots_.push_back({{&family, PatternMatcher(Pattern::Exact(column.qualifier))}});
  return known->second;
}

size_t RowShape::FieldOfAnyMatch(const Condition& test) {
  const FamilyLayout& family = layout_->GetFamily(test.column.family, Code::kUnknownFamily);
  slots_.push_back(
      {{&family, patterns_->Compile(test.column.qualifier)}, ValueTest(test, *patterns_)});
  return tested_fields_.emplace_back(size() - 1);
}

std::optional<size_t> RowShape::FindField(const CellView& cell) const {
  const auto family = value_fields_.find(cell.family);
  if (family == value_fields_.end()) return std::nullopt;
  const auto column = family->second.find(cell.qualifier);
  return column == family->second.end() ? std::nullopt : std::optional(column->second);
}

FieldRef Shapes::Bind(const Term& term) const {
  if (term.kind == Term::Kind::kRow || term.kind == Term::Kind::kCountRows) {
    return {term.side, RowShape::kRowField};
  }
  return {term.side, (*this)[term.side].FieldOf(term.column)};
}

Predicate::Predicate(const Condition& condition, const Shapes& shapes) : kind_(condition.kind) {
  const ColumnSelector& column = condition.column;
  if (kind_ < Condition::Kind::kColumn) {
    for (const Condition& operand : condition.operands) operands_.emplace_back(operand, shapes);
  } else if (kind_ == Condition::Kind::kColumn && column.qualifier.kind != Pattern::Kind::kExact) {
    field_ = {condition.side, shapes[condition.side].FieldOfAnyMatch(condition)};
  } else {
    field_ = shapes.Bind(kind_ == Condition::Kind::kRow
                             ? Term::Row(condition.side)
                             : Term::Value(column.family, column.qualifier.text, condition.side));
    test_ = ValueTest(condition, shapes[condition.side].patterns());
  }
}

bool Predicate::Holds(const Tuple& tuple) const {
  const auto holds = [&tuple](const Predicate& operand) { return operand.Holds(tuple); };
  switch (kind_) {
    case Condition::Kind::kAnd:
      return std::ranges::all_of(operands_, holds);
    case Condition::Kind::kOr:
      return std::ranges::any_of(operands_, holds);
    case Condition::Kind::kNot:
      return !holds(operands_.front());
    default:
      return tuple[field_] && test_.Passes(*tuple[field_]);
  }
}

}  // namespace colonnade
