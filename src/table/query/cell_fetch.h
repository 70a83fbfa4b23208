#pragma once

#include <memory>

#include "colonnade/query.h"
#include "table/query/pipeline.h"

namespace colonnade {

struct CellFetch {
  TableViewPtr view = {};
  std::shared_ptr<const WantedCells> cells = {};
  // The rows come in ascending order and close together, so one cursor serves them best.
  bool is_sweep = false;
  // No earlier stage has counted them as fetched.
  bool counts_rows = false;
};

// Yields the wanted cells of each row, shaped as the query asks.
BatchIteratorPtr<CellView> FetchCells(Records rows, CellFetch fetch, const RowQuery& query,
                                      const QueryContext& context);

}  // namespace colonnade
