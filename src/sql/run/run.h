#pragma once

#include <optional>

#include "api/sql_server.h"
#include "colonnade/database.h"
#include "sql/syntax.h"

namespace colonnade::sql {

// Plans and runs a query or a change of rows, where the data is. A query has produced its first
// rows by then, and its options of output are left to the caller. Its `cells`, if they have
// headings, are as SessionOptions::select_rows asks for. Returns nullopt for an INSERT whose values
// are cells.
//
// `parsed` is the statement, if the caller has parsed it already.
std::optional<hql::Result> Run(Database& database, const SqlCall& call,
                               const Statement* parsed = nullptr);

}  // namespace colonnade::sql
