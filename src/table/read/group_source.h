#pragma once

#include "table/cells/table_view.h"
#include "table/read/cell_filter.h"
#include "table/read/cell_source.h"

namespace colonnade {

// Returns the cells of a range that are live and pass the filter, from every group that it names.
// The view and the filter must outlive the source.
CellSourcePtr ReadGroups(const TableView& view, const CellFilter& filter, const KeyRange& range,
                         CursorOptions options);

// Returns what a read has to touch of a range. Within one row, that is no more than `columns` ask
// for, which are ascending ranges of what follows the row in a key.
KeyRange Narrowed(const KeyRange& range, const std::vector<KeyRange>& columns);

}  // namespace colonnade
