#pragma once

#include <memory>

#include "api/row_store.h"
#include "table/core.h"

namespace colonnade {

// Does the work of RowStore::Prepare(), for a table that has that layout.
std::unique_ptr<RowLookup> NewRowLookup(std::shared_ptr<Core> core,
                                        std::shared_ptr<TableState> table,
                                        std::shared_ptr<const Layout> layout,
                                        const LookupRead& read);

}  // namespace colonnade
