#pragma once

#include <rocksdb/db.h>

#include <chrono>
#include <cstdint>
#include <mutex>

#include "engine/key_range.h"
#include "engine/rocksdb/recovery.h"
#include "exec/task.h"

namespace colonnade::rocks {

// Compacts a range of erased keys that reads keep having to step over, such as the consumed part
// of a queue. RocksDB would leave it until enough new data had come to push it down. Thread-safe.
class TombstoneCompactor {
 public:
  // A cursor reports a move that has stepped over at least this many tombstones.
  static constexpr uint64_t kTombstonesWorthReporting = 1000;

  // `db` and `recovery` must outlive this object.
  TombstoneCompactor(rocksdb::DB& db, const FaultRecovery& recovery)
      : db_(db), recovery_(recovery) {}

  // Counts the tombstones that one move has stepped over within `stored_keys`, and may start a
  // compaction of that range in the background.
  void NoteSkipped(rocksdb::ColumnFamilyHandle* family, KeyRange stored_keys,
                   uint64_t tombstones) noexcept;

  // Gives a compaction that is under way a moment to finish, so that a program that opens the
  // database for one read gains from it the next time.
  void WaitBriefly();

 private:
  using Clock = std::chrono::steady_clock;

  // Compacts the range, and sets the time before which no other is compacted.
  void Compact(rocksdb::ColumnFamilyHandle* family, const KeyRange& stored_keys);

  rocksdb::DB& db_;
  const FaultRecovery& recovery_;
  std::mutex mutex_;
  uint64_t skipped_ = 0;          // Since the last compaction.
  Clock::time_point rest_until_;  // A running compaction owns it.
  Task compaction_;
};

}  // namespace colonnade::rocks
