#pragma once

#include <vector>
#include "sql/bind/scope.h"

namespace colonnade::sql {

// The groups of a SELECT with GROUP BY or aggregates.
class Grouping {
 public:
  explicit Grouping(const Scope& scope) : scope_(scope) {}

  // The aggregates, for ExprBinder to add to.
  std::vector<query::AggregateCall>& aggregates() { return aggregates_; }
  // Adds an expression of GROUP BY, unless it is there already.
  void AddKey(const query::ExprPtr& key);

  // Returns an expression of rows as one of groups. Fails, at `at`, if it reads a column that may
  // differ within a group. A table's other columns cannot if its whole key is grouped by.
  query::ExprPtr OfGroups(const query::ExprPtr& expr, std::string_view at);

  // These require that every expression has been through OfGroups().
  // Returns the values in which no two groups agree.
  std::vector<query::ExprPtr> Keys() const;
  // Returns the groups of the source's rows that meet a condition.
  query::PlanPtr Plan(const query::Source& source, const query::ExprPtr& where) const;

 private:
  bool IsDecidedByKeys(const query::Expr& column) const;

  const Scope& scope_;
  std::vector<query::Assignment> keys_;
  std::vector<query::AggregateCall> aggregates_;
};

}  // namespace colonnade::sql
