#pragma once

#include <span>
#include <string_view>
#include <vector>
#include "sql/bind/queries.h"
#include "sql/bind/scope.h"

namespace colonnade::sql {

// Turns the expressions of one clause into those that a plan evaluates.
struct ExprBinder {
  query::ExprPtr Bind(const Expr& expr) const;
  // Binds a place where a value is expected, so that a name in double quotes which names no column
  // is a string.
  query::ExprPtr BindValue(const Expr& expr) const;
  // Binds a place where HQL expects a column, as Scope::AsQuotedColumn() has it.
  query::ExprPtr BindSubject(const Expr& expr) const;
  // Returns the value that a key of ORDER BY sorts by, given that of its expression.
  query::OrderKey BindOrder(const OrderKey& key, query::ExprPtr value) const;
  // Returns null if there is no expression.
  query::ExprPtr BindCondition(const std::optional<Expr>& expr) const;

  const Scope& scope;
  std::string_view clause;  // Its name, for errors.
  // The queries that WITH has named, for subqueries.
  const CommonTables* common_tables = nullptr;
  // A name that is no column may be the alias of one of these.
  std::span<const SelectItem> aliases = {};
  // Gathers the aggregates, each of which then stands for its result. Without it they are refused.
  std::vector<query::AggregateCall>* aggregates = nullptr;
};

}  // namespace colonnade::sql
