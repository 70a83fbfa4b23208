#pragma once

#include <memory>

#include "table/cells/table_view.h"

namespace colonnade {

// Returns a cursor over a group's cells that has the columns in reverse, but the versions of each
// in their stored order, which is the only order in which they can be counted.
// REQUIRES: the range's ends, and each boundary that is sought, lie between columns.
std::unique_ptr<Cursor> NewBackwardCursor(const TableView& view, const Space& space,
                                          const KeyRange& range, bool fill_cache);

}  // namespace colonnade
