#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "table/rows/row_walk.h"

namespace colonnade {

// Does the work of RowStore::Choose(). `source` has only `context`, `fill_cache` and `workspace`
// set, and `shards` returns where the table's rows are kept.
std::unique_ptr<RowAccess> ChooseLocalAccess(const RowRead& read, RowSource source,
                                             std::function<std::vector<Shard>()> shards);

}  // namespace colonnade
