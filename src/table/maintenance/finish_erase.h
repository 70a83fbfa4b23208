#pragma once

#include <stop_token>

#include "table/cells/pending_erases.h"
#include "table/core.h"

namespace colonnade {

// Erases what a committed pending erase covers, and then the pending erase. Each step is one
// bounded commit, between which others may write the row. It may be repeated, also concurrently.
void FinishErase(Core& core, TableState& table, const PendingErase& erase,
                 const std::stop_token& stop);

}  // namespace colonnade
