#pragma once

#include <memory>
#include "api/row_store.h"
#include "table/core.h"

namespace colonnade {

// Returns the rows of a typed table under its current schema. `stored` is the table as it is
// stored.
std::shared_ptr<RowStore> NewLocalRowStore(std::shared_ptr<Core> core,
                                           std::shared_ptr<TableState> state,
                                           std::shared_ptr<Table> stored);

}  // namespace colonnade
