#pragma once

#include <absl/functional/function_ref.h>
#include <rocksdb/cache.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "engine/cursor.h"
#include "engine/rocksdb/change_clock.h"

namespace colonnade::rocks {

// Keeps small rows that are read whole again and again. Such a read otherwise searches each memory
// table and each level, and steps over every version that has been overwritten but not compacted.
// The rows compete with the blocks for one cache, so the budget holds. A write removes nothing:
// what it outdates is no longer used, and is replaced or ages out. Thread-safe.
class RowCache {
 public:
  explicit RowCache(std::shared_ptr<rocksdb::Cache> cache);

  // Every write must be told to it.
  ChangeClock& clock() { return clock_; }

  // Returns a forward cursor over a row as a snapshot has it, given the clock's moment from before
  // the snapshot was taken. `read_store` returns such a cursor without the cache.
  std::unique_ptr<Cursor> Read(std::string_view stored_row, ChangeClock::Moment snapshot_moment,
                               absl::FunctionRef<std::unique_ptr<Cursor>()> read_store);

 private:
  // A row is kept from its second read on, so that reading many rows once displaces nothing.
  bool WasMissedLately(std::string_view stored_row);

  const std::shared_ptr<rocksdb::Cache> cache_;
  std::vector<std::atomic<uint16_t>> missed_;  // A part of each hash, at the place of another.
  ChangeClock clock_;
};

}  // namespace colonnade::rocks
