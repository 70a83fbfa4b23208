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
#include "engine/rocksdb/row_lru.h"

namespace colonnade::rocks {

// Keeps small rows that are read whole again and again. Such a read otherwise searches each memory
// table and each level, and steps over every version that has been overwritten but not compacted.
// The clock alone says whether a row may be used, so one that a write leaves outdated does no harm.
// Thread-safe.
class RowCache {
 public:
  // The rows and the block cache `blocks` share `cache_bytes`. The rows take up to a quarter, and
  // the capacity of `blocks` is lowered by what they hold.
  RowCache(const std::shared_ptr<rocksdb::Cache>& blocks, size_t cache_bytes);

  // Returns the memory that the rows take.
  size_t bytes() const { return rows_.bytes(); }

  // Returns the clock, which every commit must be announced to with a ChangeClock::Change.
  ChangeClock& clock() { return clock_; }

  // Returns a forward cursor over a row as a snapshot has it, given the clock's moment from before
  // the snapshot was taken. `read_store` returns such a cursor without the cache.
  std::unique_ptr<Cursor> Read(std::string_view stored_row, ChangeClock::Moment snapshot_moment,
                               absl::FunctionRef<std::unique_ptr<Cursor>()> read_store);

  // Applies a commit to the rows that are kept, so that those that are read and written in turn
  // stay here. REQUIRES: the commit has succeeded, and `change` is its own.
  void Update(const StagedWrites& committed, ChangeClock::Change& change);

 private:
  // Replaces the copy of one row, if there is one, with what the writes make of it, or evicts it.
  void UpdateRow(std::string_view stored_row, std::span<const StagedWrite> writes,
                 ChangeClock::Change& change);
  // Notes a miss of the row, and returns whether it had one lately. A row is kept from its second
  // read on, so that reading many rows once displaces nothing.
  bool WasMissedLately(std::string_view stored_row);

  RowLru rows_;
  // The rows that were missed lately. A row's hash picks a slot, which gets the hash's top 16 bits.
  std::vector<std::atomic<uint16_t>> missed_;
  ChangeClock clock_;
};

}  // namespace colonnade::rocks
