#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include "query/page.h"
#include "sql/bind/queries.h"

namespace colonnade::sql {

// The end of a query: which of its rows are wanted, and in which order.
struct Ordering {
  std::span<const OrderKey> keys = {};
  query::PageRequest page = {};          // Without its scope.
  const Retrieval* statement = nullptr;  // If the query is one.
};

Ordering OrderingOf(const Query& query, const Scope& scope);
Ordering OrderingOf(const Retrieval& retrieval, const Scope& scope);

// Returns the number of the selected column that a key of ORDER BY or GROUP BY names by its
// position, from 0, if it is a whole number. Fails if that is not one of so many.
std::optional<size_t> PositionIn(size_t selected, const Expr& key, const Binder& binder);

// Plans one SELECT, with the end of its query. REQUIRES: it is no list of VALUES.
BoundQuery BindSelect(const Select& select, const Ordering& ordering, Scope scope,
                      const CommonTables* common_tables);

// Applies the end of a query to rows that have been planned, whose columns it may name.
BoundQuery BindOrdering(const BoundQuery& rows, const Ordering& ordering, Scope scope,
                        const CommonTables* common_tables);

// Returns the rows without repeats.
BoundQuery Distinct(const BoundQuery& rows, Binder& binder);

}  // namespace colonnade::sql
