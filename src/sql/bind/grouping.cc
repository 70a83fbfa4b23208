#include "sql/bind/grouping.h"

#include <fmt/core.h>
#include <algorithm>
#include "model/text.h"
#include "sql/bind/queries.h"

namespace colonnade::sql {

void Grouping::AddKey(const query::ExprPtr& key) {
  if (std::ranges::any_of(
          keys_, [&key](const query::Assignment& known) { return IsSame(*known.value, *key); }))
    return;
  if (keys_.size() == kMaxResultColumns)
    throw Error(Code::kLimitExceeded,
                fmt::format("GROUP BY takes at most {} expressions", kMaxResultColumns));
  keys_.push_back({scope_.binder().NewSlot(), key});
}

query::ExprPtr Grouping::OfGroups(const query::ExprPtr& expr, std::string_view at) {
  if (expr->is_constant()) return expr;
  for (const query::Assignment& key : keys_) {
    if (IsSame(*key.value, *expr)) return query::ColumnExpr(key.column(), ToText(*expr));
  }
  if (expr->kind != query::Expr::Kind::kColumn) {
    query::Expr copy = *expr;
    copy.nodes = 1;
    for (query::ExprPtr& argument : copy.arguments) argument = OfGroups(argument, at);
    return query::Make(std::move(copy));
  }
  const auto is_result = [&expr](const query::AggregateCall& call) {
    return call.result.slot == expr->slot;
  };
  if (std::ranges::any_of(aggregates_, is_result)) return expr;
  if (!IsDecidedByKeys(*expr)) {
    scope_.binder().Fail(
        Code::kInvalidArgument, at,
        fmt::format("the column {} must be in GROUP BY, or within an aggregate such as MAX",
                    Quoted(expr->name)));
  }
  AddKey(expr);
  return OfGroups(expr, at);
}

std::vector<query::ExprPtr> Grouping::Keys() const {
  std::vector<query::ExprPtr> keys;
  for (const query::Assignment& key : keys_)
    keys.push_back(query::ColumnExpr(key.column(), ToText(*key.value)));
  return keys;
}

query::PlanPtr Grouping::Plan(const query::Source& source, const query::ExprPtr& where) const {
  scope_.binder().ReserveWorkspace();
  return query::PlanGroups(source, where, keys_, aggregates_);
}

bool Grouping::IsDecidedByKeys(const query::Expr& column) const {
  const auto owner = std::ranges::find_if(scope_.columns(), [&column](const ScopeColumn& it) {
    return it.source && it.source->columns().contains(column.slot);
  });
  if (owner == scope_.columns().end()) return false;
  return std::ranges::all_of(owner->source->Key(), [this](const query::ExprPtr& part) {
    return std::ranges::any_of(
        keys_, [&part](const query::Assignment& key) { return IsSame(*key.value, *part); });
  });
}

}  // namespace colonnade::sql
