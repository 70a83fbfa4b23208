#pragma once

#include <memory>
#include <stop_token>

#include "colonnade/table.h"

namespace colonnade::hql {

// Scans a table, and whenever its snapshot expires goes on after the last whole row, on a new
// one. So each row is given once, as it was at one moment. It still throws kBadSnapshot within a
// row that is too large to hold back, or if snapshots keep expiring before they have given a row.
// REQUIRES: the scan is forwards, and has at most one interval of rows, and no limits or offsets.
Stream<CellView> ScanLive(std::shared_ptr<Table> table, ScanSpec spec, const std::stop_token& stop);

}  // namespace colonnade::hql
