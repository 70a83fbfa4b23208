#pragma once

#include <stop_token>

#include "table/cells/table_view.h"
#include "table/core.h"

namespace colonnade {

// Copies into the new spaces of `target` the versions that are live under both the table's layout
// and `target`. The commits are deferred. A write meanwhile would be lost, so the caller holds the
// table's fence exclusively, and has frozen it.
void CopyLiveVersions(Core& core, const TableState& table, const Layout& target,
                      const std::stop_token& stop);

}  // namespace colonnade
