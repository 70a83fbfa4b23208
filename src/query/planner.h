#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "query/plan.h"
#include "query/table_source.h"
#include "query/versions.h"

namespace colonnade::query {

// The most tables and subqueries in one FROM.
inline constexpr size_t kMaxJoinedTables = 16;

// What follows FROM, with its names resolved: a table, its versions, a subquery, or else a join of
// two inputs.
struct Source {
  TableSourcePtr table = {};
  std::shared_ptr<const VersionSource> versions = {};
  PlanPtr subquery = {};

  JoinKind kind = JoinKind::kInner;
  std::vector<Source> inputs = {};
  ExprPtr on = {};
};

// Plans the rows of a source that meet a condition, which may be null, as Sort() would yield the
// window's. They have the columns that `needed` and the window read.
//
// Each part of the condition is tested as early as it can be, and by the table's indexes if it can.
// Tables that an equality links are joined before those that none does.
PlanPtr PlanSource(const Source& source, const ExprPtr& where, std::span<const ExprPtr> needed,
                   const Window& window = {});

// Plans the groups of those rows, as Aggregate() yields them.
PlanPtr PlanGroups(const Source& source, const ExprPtr& where, std::vector<Assignment> keys,
                   std::vector<AggregateCall> aggregates);

}  // namespace colonnade::query
