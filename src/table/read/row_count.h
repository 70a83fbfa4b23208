#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "engine/engine.h"
#include "table/read/scan_plan.h"

namespace colonnade {

// Implements Table::CountRows(): counts the rows of the plan within `ranges`, in parts that are
// divided where the shards are and run in parallel. REQUIRES: the ranges are ascending and apart.
int64_t CountRows(const ScanPlan& plan, const Segment& ranges, const std::vector<Shard>& shards,
                  const std::stop_token& stop);

}  // namespace colonnade
