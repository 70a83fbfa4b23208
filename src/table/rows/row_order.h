#pragma once

#include <optional>
#include <string>

#include "api/row_store.h"
#include "table/rows/index_match.h"

namespace colonnade {

// The order that a RowRead asks for, as indexes have theirs.
struct StoredOrder {
  // It ends with the row. It is empty if any order will do.
  Order keys = {};
  // The order key of the first row that is needed, or empty.
  std::string from = {};
};

// Returns nullopt for an order that no index can have. Columns that the conjuncts leave one value
// are no part of the result, and `fixed_columns` is how many leading ones of the primary key those
// are.
std::optional<StoredOrder> StoredOrderOf(const RowRead& read, const TableShape& shape,
                                         const Conjuncts& conjuncts, size_t fixed_columns);

}  // namespace colonnade
