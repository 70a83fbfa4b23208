#pragma once

#include <optional>
#include "api/sql_server.h"
#include "colonnade/database.h"

namespace colonnade::sql {

// Parses, plans and runs a query or a change on typed tables, where the data is. Returns nullopt if
// it is declined, as SqlCall::only_for_table says. A query has produced its first rows by then.
std::optional<SqlResult> Run(Database& database, const SqlCall& call);

}  // namespace colonnade::sql
