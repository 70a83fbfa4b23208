#pragma once

#include <memory>

#include "api/row_store.h"
#include "table/core.h"

namespace colonnade {

class OpenTransaction;

// Does the work of RowStore::Prepare(), for a table that has that layout. `transaction` may be
// null.
std::unique_ptr<RowLookup> NewRowLookup(std::shared_ptr<Core> core,
                                        std::shared_ptr<TableState> table,
                                        std::shared_ptr<const Layout> layout,
                                        std::shared_ptr<OpenTransaction> transaction,
                                        const LookupRead& read);

}  // namespace colonnade
