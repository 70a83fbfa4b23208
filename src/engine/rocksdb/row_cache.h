#pragma once

#include <absl/functional/function_ref.h>
#include <rocksdb/cache.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "engine/cursor.h"
#include "engine/rocksdb/change_clock.h"

namespace colonnade::rocks {

// Keeps small rows that are read whole again and again. Such a read otherwise searches each memory
// table and each level, and steps over every version that has been overwritten but not compacted.
// The rows compete with the blocks for one cache, so the budget holds. The clock alone says
// whether a row may be used, so one that a write leaves outdated does no harm. Thread-safe.
class RowCache {
 public:
  explicit RowCache(std::shared_ptr<rocksdb::Cache> cache);

  // Every write must be told to it.
  ChangeClock& clock() { return clock_; }

  // Returns a forward cursor over a row as a snapshot has it, given the clock's moment from before
  // the snapshot was taken. `read_store` returns such a cursor without the cache.
  std::unique_ptr<Cursor> Read(std::string_view stored_row, ChangeClock::Moment snapshot_moment,
                               absl::FunctionRef<std::unique_ptr<Cursor>()> read_store);

  // Applies a commit to the rows that are kept, so that those that are read and written in turn
  // stay here. REQUIRES: the commit has succeeded, and `change` is its own.
  void Update(const StagedWrites& committed, ChangeClock::Change& change);

 private:
  void UpdateRow(std::string_view stored_row, std::span<const StagedWrite> writes,
                 ChangeClock::Change& change);
  // A row is kept from its second read on, so that reading many rows once displaces nothing.
  bool WasMissedLately(std::string_view stored_row);

  const std::shared_ptr<rocksdb::Cache> cache_;
  std::vector<std::atomic<uint16_t>> missed_;  // A part of each hash, at the place of another.
  ChangeClock clock_;
};

}  // namespace colonnade::rocks
