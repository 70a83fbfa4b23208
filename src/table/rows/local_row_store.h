#pragma once

#include <memory>
#include <vector>

#include "api/row_store.h"
#include "table/core.h"
#include "table/local_snapshot.h"

namespace colonnade {

class OpenTransaction;

// Returns the rows of a table under its current schema, or under the one that it has in `snapshot`.
// If there is a transaction, its edits go there.
std::shared_ptr<RowStore> NewLocalRowStore(std::shared_ptr<Core> core,
                                           std::shared_ptr<TableState> state,
                                           const std::shared_ptr<const Snapshot>& snapshot = {},
                                           std::shared_ptr<OpenTransaction> transaction = {});

// Returns a view for a user's read, as LocalSnapshot::View() does. It also has expiry follow the
// clock, and records the time by which the read judges it (see maintenance/clock_setback.h).
TableViewPtr ViewForReading(const std::shared_ptr<Core>& core, TableState& table,
                            const std::shared_ptr<const Snapshot>& snapshot);

// Returns the shards of the table's group that has the most.
std::vector<Shard> ShardsOf(Engine& engine, const Layout& layout);

}  // namespace colonnade
