#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/results.h"
#include "sql/bind/binder.h"

namespace colonnade::sql {

// A statement whose result is cells, with the members of hql::Result that describe those.
struct BoundCells {
  query::CellQuery query;
  std::optional<std::vector<hql::Heading>> headings;
  std::string table;
};

// Binds a query that only lists columns of one table, if that is a table of families or the query
// asks for cells. Returns nullopt for any other, and fails if such a one has an option of cells.
std::optional<BoundCells> BindCells(const Retrieval& retrieval, Binder& binder);

}  // namespace colonnade::sql
