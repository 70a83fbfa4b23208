#pragma once

#include <memory>
#include <stop_token>

#include "colonnade/table.h"
#include "table/core.h"

namespace colonnade {

// Erases a table's dead versions, the cells of its dropped families and the tombstones that no
// longer act, and finishes its pending erases. No answer changes.
void Sweep(const std::shared_ptr<Core>& core, TableState& table, const std::stop_token& stop);

// As Table::Compact().
void CompactTable(const std::shared_ptr<Core>& core, TableState& table, Compaction kind,
                  const std::stop_token& stop);

}  // namespace colonnade
