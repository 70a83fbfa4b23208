#pragma once

#include <span>
#include <string>
#include <vector>
#include "sql/bind/scope.h"

namespace colonnade::sql {

inline constexpr size_t kMaxResultColumns = 2000;

// The queries that one WITH has named so far, and those of the queries around it.
struct CommonTables {
  std::span<const CommonTable> tables = {};
  const CommonTables* outer = nullptr;
};

// A column of a query's result.
struct Output {
  std::string name = {};
  query::Column column = {};
  // The name that it has in the result of a statement, if that is another.
  std::string heading = {};

  query::ExprPtr Value() const { return query::ColumnExpr(column, name); }
};

struct BoundQuery {
  query::PlanPtr plan = {};
  // At least one. The plan may have more columns, by which it has sorted.
  std::vector<Output> outputs = {};
};

// Resolves the names of a query, checks its types, and plans it. `outer` is the scope of the query
// around it, if there is one.
BoundQuery BindQuery(const Query& query, Binder& binder, const Scope* outer = nullptr,
                     const CommonTables* common_tables = nullptr, bool needs_one_row = false);
// Does so for a query that is a statement, whose result can be read in pages.
BoundQuery BindRetrieval(const Retrieval& retrieval, Binder& binder);

// Gives the outputs whose types no column can have the type TEXT. With `keeps_untyped`, the untyped
// ones stay so, since they may not be UTF-8.
BoundQuery WithColumnTypes(const BoundQuery& bound, Binder& binder, bool keeps_untyped = false);

}  // namespace colonnade::sql
