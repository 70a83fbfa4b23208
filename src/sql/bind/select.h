#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include "sql/bind/queries.h"

namespace colonnade::sql {

// The end of a query: which of its rows are wanted, and in which order.
struct Ordering {
  std::span<const OrderKey> keys = {};
  int64_t offset = 0;
  std::optional<int64_t> limit = {};
};

// Plans one SELECT, with the end of its query. REQUIRES: it is no list of VALUES.
BoundQuery BindSelect(const Select& select, const Ordering& ordering, Scope scope,
                      const CommonTables* common_tables);

// Applies the end of a query to rows that have been planned, whose columns it may name.
BoundQuery BindOrdering(const BoundQuery& rows, const Ordering& ordering, Scope scope,
                        const CommonTables* common_tables);

// Returns the rows without repeats.
BoundQuery Distinct(const BoundQuery& rows, Binder& binder);

}  // namespace colonnade::sql
