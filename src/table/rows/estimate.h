#pragma once

#include <vector>

#include "table/cells/table_view.h"

// Estimates for the planner. Each reads a bounded number of keys, so a range of under 200 keys or
// 16 rows is counted exactly, dead ones included.
namespace colonnade {

double EstimateEntries(const SpaceReader& reader, const Space& space,
                       const std::vector<KeyRange>& ranges);
double EstimateRows(const TableView& view, const std::vector<KeyRange>& ranges);

}  // namespace colonnade
