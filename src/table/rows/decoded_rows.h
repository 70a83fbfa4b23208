#pragma once

#include <memory>
#include <span>

#include "table/rows/row_walk.h"

namespace colonnade {

// Returns whether DecodeRows() can read those columns of the source.
bool CanDecode(const RowSource& source, std::span<const StoredColumn> columns);

// Returns a reader that gives what WalkRows() would, with a RowDecoder, and reads a long scan on
// several cores. The source must outlive it. REQUIRES: CanDecode().
std::unique_ptr<RowReader> DecodeRows(const RowSource& source, std::vector<StoredColumn> columns);

}  // namespace colonnade
