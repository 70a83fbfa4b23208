#pragma once

#include <memory>

#include "table/core.h"

namespace colonnade {

// Finishes what the last process has left undone, before the database is used. It builds the
// indexes whose building was interrupted. After a salvage it builds all indexes anew, since the
// commits that were given up may have lasted in one space and not in another.
void RepairTables(const std::shared_ptr<Core>& core);

}  // namespace colonnade
