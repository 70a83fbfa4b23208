#pragma once

#include <memory>
#include <string>
#include <vector>

#include "api/row_store.h"
#include "colonnade/query.h"

// A RowQuery as a plan. It reads every column as its stored text, and its logic has two values. All
// that can be wrong with it is thrown before its first row.
namespace colonnade::query {

struct RowQueryInput {
  std::shared_ptr<RowStore> table = {};
  std::shared_ptr<RowStore> joined = {};
  ReadOptions options = {};  // They name a snapshot.
};

// These do the work of Table::Select(), Table::SelectLines() and Table::Explain().
Selection<CellView> SelectCells(const RowQueryInput& input, const RowQuery& query);
Selection<ResultLine> SelectLines(const RowQueryInput& input, const RowQuery& query);
std::vector<std::string> ExplainRowQuery(const RowQueryInput& input, const RowQuery& query);

}  // namespace colonnade::query
