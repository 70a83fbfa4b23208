#pragma once

#include <vector>

#include "query/plan.h"
#include "query/table_source.h"

namespace colonnade::query {

// Yields the rows of a table that meet all of the conjuncts, with those columns, as Sort() would
// yield the window's. Each run lets the table choose how to read them, on its own snapshot, and
// then tests and sorts what that leaves to be done. REQUIRES: the window reads only the columns.
PlanPtr Scan(TableSourcePtr table, std::vector<Column> columns, std::vector<ExprPtr> conjuncts,
             Window window = {});

// Whether the table can find the rows in which an expression has some value, short of a scan.
bool CanLookUp(const TableSource& table, const Expr& value);

}  // namespace colonnade::query
