#include "model/query_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "colonnade/error.h"
#include "model/number.h"
#include "model/query_text.h"

namespace colonnade {
namespace {

void Require(bool holds, std::string_view rule) {
  if (!holds) throw Error(Code::kInvalidArgument, rule);
}

void CheckSide(Side side, bool has_join) {
  Require(side == Side::kLeft || has_join, "only a join has a right side");
}

void CheckTest(const Condition& test) {
  const size_t count = test.literals.size();
  Require(test.comparison == Comparison::kIn ||
              count == (test.comparison == Comparison::kExists ? 0 : 1),
          "a comparison has the wrong number of literals");
  for (const Literal& literal : test.literals) {
    if (!literal.is_number) continue;
    Require(test.comparison < Comparison::kStartsWith, "a prefix, suffix or regexp is a string");
    Require(Number::Parse(literal.text).has_value(),
            "a literal is not the number that it claims to be");
  }
}

void CheckNode(const Condition& node, bool has_join, size_t depth) {
  CheckConditionDepth(depth);
  CheckSide(node.side, has_join);
  if (node.kind >= Condition::Kind::kColumn) return CheckTest(node);
  Require(node.kind != Condition::Kind::kNot || node.operands.size() == 1, "NOT has one operand");
  for (const Condition& operand : node.operands) CheckNode(operand, has_join, depth + 1);
}

void CheckTerms(const RowQuery& query) {
  const bool is_grouped = IsGrouped(query);
  const std::set<Term, TermLess> grouped(query.group_by.begin(), query.group_by.end());
  const auto check = [&](const Term& term) {
    CheckSide(term.side, query.join.has_value());
    if (!is_grouped || term.is_total() || grouped.contains(term)) return;
    throw Error(Code::kInvalidArgument,
                fmt::format("{} is neither a total nor in GROUP BY", ToText(term)));
  };
  for (const Term& term : query.fields) check(term);
  for (const SortKey& key : query.order_by) check(key.term);
  for (const Term& term : query.group_by) {
    check(term);
    Require(!term.is_total(), "GROUP BY takes no total");
  }
}

}  // namespace

void CheckConditionDepth(size_t depth) {
  if (depth <= kMaxConditionDepth) return;
  throw Error(Code::kLimitExceeded,
              fmt::format("conditions nest {} deep at most", kMaxConditionDepth));
}

void CheckCondition(const Condition& condition, bool has_join) {
  CheckNode(condition, has_join, 0);
}

void CheckQueryShape(const RowQuery& query, bool of_lines) {
  CheckCondition(query.where, query.join.has_value());
  Require(std::min<int64_t>({query.offset, query.limit, query.versions, query.cell_offset,
                             query.cell_limit, query.cell_limit_per_family}) >= 0,
          "versions, limits and offsets cannot be negative");
  Require(!query.after || !query.before, "a query takes AFTER or BEFORE, not both");
  if (of_lines) {
    Require(!query.fields.empty() && query.columns.empty(),
            "a query of lines takes fields, and no columns");
  } else {
    Require(query.fields.empty() && !query.join && !IsGrouped(query),
            "fields, totals and joins need a query of lines");
  }
  CheckTerms(query);
}

bool IsGrouped(const RowQuery& query) {
  return !query.group_by.empty() || std::ranges::any_of(query.fields, &Term::is_total) ||
         std::ranges::any_of(query.order_by, &Term::is_total, &SortKey::term);
}

}  // namespace colonnade
