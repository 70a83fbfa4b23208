#pragma once

#include "table/query/pipeline.h"

namespace colonnade {

struct JoinPlan {
  Pipeline pipeline = {};
  // Whether the pairs come by left row and then by right row.
  bool is_in_row_order = false;
};

// Yields the pairs of a query's join that meet its condition, having added what it needs to the
// shapes, which may not change afterwards. If the pairs can come in row order, they start at the
// left row whose order key is `from`.
JoinPlan PlanJoin(const QueryContext& context, const TableViewPtr& left, const TableViewPtr& right,
                  const RowQuery& query, const Shapes& shapes, const std::string& from);

}  // namespace colonnade
