#pragma once

#include <memory>
#include <stop_token>

#include "colonnade/table.h"
#include "table/core.h"

namespace colonnade {

// Erases a table's dead versions, the cells of its dropped families and the tombstones that no
// longer act, and finishes its pending erases. No answer changes.
void Sweep(const std::shared_ptr<Core>& core, TableState& table, const std::stop_token& stop);

// Durably erases the versions that have expired by `time`, which may lie ahead.
void SweepExpired(const std::shared_ptr<Core>& core, TableState& table, Timestamp time);
// Durably erases what Sweep() would, and reads even the groups whose schema leaves nothing dead.
void SweepEveryGroup(const std::shared_ptr<Core>& core, TableState& table,
                     const std::stop_token& stop = {});

// Implements Table::Compact(): flushes the table's spaces, or sweeps, packs and then compacts them.
void CompactTable(const std::shared_ptr<Core>& core, TableState& table, Compaction kind,
                  const std::stop_token& stop);

}  // namespace colonnade
