#pragma once

#include "table/cells/table_view.h"
#include "table/read/cell_filter.h"
#include "table/read/cell_source.h"

namespace colonnade {

// Returns, forwards, the delete markers of a range that still act, after those of the row and the
// family in which the range starts. The view and the filter must outlive the source.
CellSourcePtr ReadMarkers(const TableView& view, const CellFilter& filter, const KeyRange& range);

}  // namespace colonnade
