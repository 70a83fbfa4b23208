#pragma once

#include "sql/bind/queries.h"

namespace colonnade::sql {

// Resolves the tables that follow FROM, and adds their columns to the scope, which has none yet.
query::Source BindFrom(const TableExpr& from, Scope& scope, const CommonTables* common_tables);

}  // namespace colonnade::sql
