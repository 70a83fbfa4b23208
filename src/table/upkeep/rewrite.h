#pragma once

#include <stop_token>

#include "table/cells/table_view.h"
#include "table/core.h"

namespace colonnade {

// Copies into the new spaces of `target` the versions that are live under both the view's layout
// and `target`. The commits are deferred.
// REQUIRES: nobody writes the table.
void CopyLiveVersions(Core& core, const TableView& view, const Layout& target,
                      const std::stop_token& stop);

}  // namespace colonnade
