#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "api/row_store.h"
#include "engine/engine.h"
#include "table/cells/table_view.h"

namespace colonnade {

// Implements RowStore::SampleRows(), for a table that is kept in those shards.
std::vector<RowSample> SampleRows(const TableView& view, std::span<const Shard> shards,
                                  std::string_view start, std::string_view end,
                                  uint64_t piece_bytes);

}  // namespace colonnade
