#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "engine/engine.h"
#include "table/read/scan_plan.h"

namespace colonnade {

// As Table::CountRows(), within ranges that are ascending and apart. The work is divided where the
// shards are.
int64_t CountRows(const ScanPlan& plan, const Leg& ranges, const std::vector<Shard>& shards,
                  const std::stop_token& stop);

}  // namespace colonnade
