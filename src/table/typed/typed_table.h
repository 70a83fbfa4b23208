#pragma once

#include <memory>
#include "colonnade/table.h"
#include "table/core.h"

namespace colonnade {

// Returns a typed table as its users see it, with keys and values in their canonical texts.
// `stored` is the same table as it is stored, with its keys encoded.
std::shared_ptr<Table> NewTypedTable(std::shared_ptr<Core> core, std::shared_ptr<TableState> state,
                                     std::shared_ptr<Table> stored);

}  // namespace colonnade
