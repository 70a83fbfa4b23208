#pragma once

#include <functional>
#include <stop_token>
#include <vector>

#include "colonnade/query.h"
#include "table/query/pipeline.h"

// Turns a row query into a pipeline. All that can be wrong with the query is thrown here.
namespace colonnade {

// What a query reads.
struct QueryInput {
  TableViewPtr table = {};
  TableViewPtr joined = {};  // On the same snapshot.
  Workspace workspace = {};
  std::function<std::vector<Shard>()> shards = {};  // Of `table`.
  std::stop_token stop = {};
};

template <class Row>
struct PlannedQuery {
  Selection<Row> selection;
  PlanText text;
};

PlannedQuery<CellView> PlanCells(const QueryInput& input, const RowQuery& query);
PlannedQuery<ResultLine> PlanLines(const QueryInput& input, const RowQuery& query);

}  // namespace colonnade
