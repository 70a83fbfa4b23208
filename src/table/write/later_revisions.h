#pragma once

#include "table/cells/table_view.h"
#include "table/write/mutation.h"

namespace colonnade {

// Returns whether a mutation may meet something in its row that was committed at `revision` or
// later, as happens once the clock has been set back. It must then be given a higher revision, or
// it would lose against an older write. The work is bounded however wide the row is.
bool MeetsLaterRevision(const TableView& view, const Mutation& mutation, Timestamp revision);

}  // namespace colonnade
