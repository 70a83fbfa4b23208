#pragma once

#include <memory>

#include "colonnade/table.h"
#include "table/core.h"

namespace colonnade {

class OpenTransaction;

// The name of the one server that an embedded database is, in Hypertable's manner.
inline constexpr std::string_view kLocalServerName = "rs1";

// Returns a handle on a table of the catalog. It keeps the database open.
std::shared_ptr<Table> NewLocalTable(std::shared_ptr<Core> core, std::shared_ptr<TableState> state,
                                     std::shared_ptr<OpenTransaction> transaction = {});

}  // namespace colonnade
