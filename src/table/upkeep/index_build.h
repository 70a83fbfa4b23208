#pragma once

#include <stop_token>

#include "table/cells/table_view.h"
#include "table/core.h"

namespace colonnade {

// Gives the indexes that are not ready the entries of what `snapshot` holds, while writers go on.
// REQUIRES: the snapshot has the table's layout, and the caller holds its upkeep gate.
void FillIndexes(Core& core, TableState& table, const TableView& snapshot,
                 const std::stop_token& stop);

}  // namespace colonnade
