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
                     const CommonTables* common_tables = nullptr);

// Gives the outputs whose types no column can have the type TEXT.
BoundQuery WithColumnTypes(const BoundQuery& bound, Binder& binder);

}  // namespace colonnade::sql
