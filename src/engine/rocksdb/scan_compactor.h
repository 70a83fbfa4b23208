#pragma once

#include <rocksdb/db.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>

#include "engine/rocksdb/recovery.h"
#include "exec/task.h"

namespace colonnade::rocks {

// Compacts a column family once its scans have lost about as much time to level 0 as that takes.
// Level 0 may hold many files for the sake of loads, and keeps them when the writes end. No bloom
// filter spares a scan from merging them all. Thread-safe.
class ScanCompactor {
 public:
  // With so many files, level 0 counts as crowded.
  static constexpr int kCrowdingFiles = 4;
  // A compaction is considered each time that the scans of a family have taken this many steps.
  static constexpr uint64_t kStepsPerReview = 1 << 20;

  // `db` and `recovery` must outlive this object.
  ScanCompactor(rocksdb::DB& db, const FaultRecovery& recovery) : db_(db), recovery_(recovery) {}
  // Stops its compaction, and with it every other manual compaction of the database.
  ~ScanCompactor() { db_.DisableManualCompaction(); }

  // Counts the work of a cursor that went beyond one row and merged kCrowdingFiles or more, and may
  // start a compaction in the background.
  void NoteScan(rocksdb::ColumnFamilyHandle* family, uint64_t seeks, uint64_t steps) noexcept;
  // Returns once what earlier calls of NoteScan() have started is over.
  void WaitUntilIdle();

 private:
  // Compacts the family if its level 0 is crowded and `steps` has paid for that.
  void Review(rocksdb::ColumnFamilyHandle* family, std::atomic<uint64_t>& steps);

  rocksdb::DB& db_;
  const FaultRecovery& recovery_;
  // The steps of scans since level 0 became crowded, by the family's id. Few stores have more
  // families, and those share counters.
  std::array<std::atomic<uint64_t>, 64> steps_ = {};
  std::mutex review_mutex_;
  Task review_;
};

}  // namespace colonnade::rocks
