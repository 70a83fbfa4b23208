#pragma once

#include <stop_token>

#include "table/core.h"

// With peers, each row has a guard in its table's row space (see RowClaim). Commits keep the guards
// up. These do what is left, and do nothing without peers.
namespace colonnade {

// Gives the rows of `target` their guards, if its row space is not the table's. REQUIRES: the table
// is frozen, and the spaces of `target` have been filled.
void CarryGuards(Core& core, const TableState& table, const Layout& target,
                 const std::stop_token& stop);

// Gives every row of a database of the first format its guard. A start calls it before anything
// else, and waits if a peer is at it. It goes on after an interruption by starting again.
void MigrateGuards(Core& core);

// Removes the guards of rows that have nothing else any more, over which scans would have to step.
void SweepGuards(Core& core, TableState& table, const Layout& layout, const std::stop_token& stop);

}  // namespace colonnade
