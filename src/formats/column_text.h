#pragma once

#include <string>
#include <string_view>

#include "colonnade/scan_spec.h"

// Columns as Hypertable's clients and HQL spell them. The family ends at the first ":".
namespace colonnade::formats {

// Reads an entry of a scan's `columns`: "f", "f:", "f:q", "f:'q'", "f:^prefix", "f:*", "f:/re/".
ColumnSelector ParseColumnSelector(std::string_view text);

// Reads one side of a cell interval, whose column is "", "f", "f:" or "f:q", with no patterns.
CellBound ParseCellBound(std::string row, std::string_view column, bool inclusive);

// Returns a cell with the family and qualifier of "f" or "f:q", viewing `column`.
inline CellView SplitColumn(std::string_view column) {
  const size_t colon = column.find(':');
  if (colon == std::string_view::npos) return {.family = column};
  return {.family = column.substr(0, colon), .qualifier = column.substr(colon + 1)};
}

}  // namespace colonnade::formats
