#pragma once

#include <cstdint>
#include <span>

#include "table/cells/table_view.h"
#include "table/write/mutation.h"

namespace colonnade {

// Returns whether the mutations at `positions` may meet something in their row that was committed
// at `revision` or later, as happens once the clock has been set back. They must then be given
// higher revisions, or they would lose against an older write. The work for each is bounded,
// however wide the row is. REQUIRES: there is a position, and all are of one row.
bool MeetsLaterRevision(const TableView& view, std::span<const Mutation> mutations,
                        std::span<const uint32_t> positions, Timestamp revision);

}  // namespace colonnade
