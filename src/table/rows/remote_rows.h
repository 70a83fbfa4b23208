#pragma once

#include <memory>
#include <span>
#include <vector>

#include "colonnade/scan_spec.h"
#include "table/local_snapshot.h"
#include "table/rows/row_lister.h"

// Reading rows in few round trips, where the engine is a cluster.
namespace colonnade {

// Returns a view that has just what a scan of one row needs, which has taken no snapshot. It is
// null if the scan is of another kind, or if the engine cannot do without a snapshot.
TableViewPtr ViewOfOneRow(const std::shared_ptr<Core>& core, const TableState& table,
                          const ScanSpec& spec);

// Tells a remote reader to expect those of the ranges that lie within one row.
void ExpectSingleRows(const SpaceReader& reader, std::span<const std::vector<KeyRange>> lists);

// Returns a lister that takes many rows from `rows` at a time, and tells the reader to expect them.
// It first takes `rows_needed`, unless that is 0. The reader must outlive it.
RowListerPtr ListAhead(RowListerPtr rows, const SpaceReader& reader, int64_t rows_needed);

}  // namespace colonnade
