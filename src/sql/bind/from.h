#pragma once

#include "sql/bind/queries.h"

namespace colonnade::sql {

// Returns the position of the table's column with that name, or fails.
size_t PositionOf(const Name& name, const TableShape& shape, const Binder& binder);

// Resolves the tables that follow FROM, and adds their columns to the scope, which has none yet.
query::Source BindFrom(const TableExpr& from, Scope& scope, const CommonTables* common_tables);

}  // namespace colonnade::sql
