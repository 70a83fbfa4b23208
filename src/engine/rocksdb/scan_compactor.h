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
  // Both must outlive it.
  ScanCompactor(rocksdb::DB& db, const FaultRecovery& recovery) : db_(db), recovery_(recovery) {}
  // Stops its compaction, and so any other that was asked for.
  ~ScanCompactor() { db_.DisableManualCompaction(); }

  // To be told of each cursor that goes beyond one row.
  void NoteScan(rocksdb::ColumnFamilyHandle* family, uint64_t seeks, uint64_t steps) noexcept;

 private:
  void Review(rocksdb::ColumnFamilyHandle* family, std::atomic<uint64_t>& steps);

  rocksdb::DB& db_;
  const FaultRecovery& recovery_;
  // Since level 0 became crowded, by the family's id. Few stores have more families.
  std::array<std::atomic<uint64_t>, 64> steps_ = {};
  std::mutex review_mutex_;
  Task review_;
};

}  // namespace colonnade::rocks
