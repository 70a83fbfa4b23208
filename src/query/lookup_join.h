#pragma once

#include <vector>

#include "query/plan.h"
#include "query/table_source.h"

namespace colonnade::query {

// The right side of a join, as Scan() takes it.
struct LookedUpTable {
  TableSourcePtr table = {};
  std::vector<Column> columns = {};
  std::vector<ExprPtr> conjuncts = {};
  double rows = 0;  // About how many the whole table has.
};

// Yields what Join() does. For each batch of the left input, it reads only those rows of the table
// that have the batch's keys. Once that promises to cost more than reading all of the table
// would, it does so for the rest.
//
// If the window has an order, it yields the window's rows as Sort() would, and looks up to the end.
// REQUIRES: the kind is not kFull, and the left input is sorted by a start of that order in which
// no two of its rows tie.
PlanPtr LookupJoin(JoinKind kind, PlanPtr left, LookedUpTable right, std::vector<JoinKey> keys,
                   ExprPtr condition, Window window);

}  // namespace colonnade::query
