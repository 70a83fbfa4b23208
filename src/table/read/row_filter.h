#pragma once

#include <stop_token>
#include <vector>

#include "table/cells/table_view.h"
#include "table/read/cell_filter.h"
#include "table/read/cell_source.h"
#include "table/read/row_candidates.h"

namespace colonnade {

// Admits the rows in which all of the filters, or any of them, find a cell.
struct RowFilter {
  std::vector<CellFilter> filters = {};
  bool needs_all = false;
};

// Returns the entries of `source`, which reads `range`, whose rows the row filter admits. Only the
// rows among `candidates` are looked at, if it is not null. The view, the row filter and the
// candidates must outlive the source, whose moves throw kCancelled once it is stopped.
CellSourcePtr FilterRows(CellSourcePtr source, const TableView& view, const RowFilter& row_filter,
                         RowCandidates* candidates, const KeyRange& range, CursorOptions options,
                         std::stop_token stop);

}  // namespace colonnade
