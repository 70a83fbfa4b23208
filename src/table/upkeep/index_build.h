#pragma once

#include <stop_token>

#include "table/cells/table_view.h"
#include "table/core.h"

// These add, to the indexes that are not ready, the entries of what was stored before writers began
// to keep them up. The commits are deferred.
// REQUIRES: the caller has the table's upkeep gate, and took the snapshot after the indexes came.
namespace colonnade {

void FillTermIndexes(Core& core, TableState& table, const TableView& snapshot,
                     const std::stop_token& stop);
void FillDeclaredIndexes(Core& core, TableState& table, const TableView& snapshot,
                         const std::stop_token& stop);

}  // namespace colonnade
