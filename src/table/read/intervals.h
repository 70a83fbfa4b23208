#pragma once

#include <vector>

#include "colonnade/scan_spec.h"
#include "engine/key_range.h"
#include "table/catalog/layout.h"

namespace colonnade {

// Ranges of cell keys that are read one after another, under one set of limits and offsets.
using Segment = std::vector<KeyRange>;

// Returns a segment for each interval, in the order of a forward scan, and a last one for the rows
// that `scan_and_filter_rows` gathers. No range is empty. Throws kBadScanSpec or kBadCellInterval.
std::vector<Segment> SegmentsOf(const ScanSpec& spec, const Layout& layout);

}  // namespace colonnade
