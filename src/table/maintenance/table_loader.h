#pragma once

#include <memory>

#include "api/row_store.h"
#include "table/core.h"

namespace colonnade {

// Does the work of RowStore::NewLoader(), for rows of the columns that `layout` has.
std::unique_ptr<RowLoader> NewTableLoader(std::shared_ptr<Core> core,
                                          std::shared_ptr<TableState> table,
                                          const std::shared_ptr<const Layout>& layout);

}  // namespace colonnade
