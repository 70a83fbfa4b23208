#pragma once

#include <rocksdb/db.h>
#include <rocksdb/write_batch.h>

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <string_view>

#include "engine/memory_budget.h"
#include "engine/rocksdb/recovery.h"
#include "engine/rocksdb/row_cache.h"
#include "engine/rocksdb/scan_compactor.h"
#include "engine/rocksdb/snapshots.h"
#include "engine/rocksdb/stored_keys.h"
#include "engine/space.h"

namespace colonnade::rocks {

class Pinning;

// An open RocksDB with its tuning. Spaces with equal options share a column family, so that
// thousands of tables cost no more memory tables and files than one. Thread-safe.
class Store {
 public:
  // `salvage` is as in Options.
  Store(const std::string& path, MemoryBudget budget, bool salvage);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  rocksdb::DB& db() const { return *db_; }
  Snapshots& snapshots() const { return snapshots_; }
  RowCache& row_cache() const { return row_cache_; }
  ScanCompactor& scan_compactor() const { return *scan_compactor_; }

  // Creates the space's column family if it is the first with these options.
  void Prepare(const Space& space);
  // REQUIRES: the space has been prepared, maybe before a restart.
  rocksdb::ColumnFamilyHandle* FamilyOf(const Space& space) const;

  size_t memory_bytes() const;

  // Every write starts with the first, which throws what the second returns.
  void CheckWritable() const { recovery_->Resume(*db_); }
  std::string Fault() const;
  FaultRecovery& recovery() const { return *recovery_; }
  // These two are the only ways to the log.
  rocksdb::Status Write(rocksdb::WriteBatch& batch, bool sync) const {
    return recovery_->Write(*db_, batch, sync);
  }
  rocksdb::Status Sync() const {
    rocksdb::WriteBatch nothing;
    return Write(nothing, /*sync=*/true);
  }

  // Shared by whoever changes the store without going through the log. A backup has it alone while
  // it lists the files, or it could hold a later commit and lack such a change.
  std::shared_mutex& unlogged_changes() const { return unlogged_changes_; }

 private:
  // Each combination of options has a slot.
  static constexpr size_t kSlots = 5 * (SpaceOptions::kMaxBlockBits + 1) * 3 * 2;
  static size_t SlotOf(const SpaceOptions& options);

  rocksdb::ColumnFamilyOptions FamilyOptionsFor(const SpaceOptions& options) const;

  MemoryBudget budget_;
  std::shared_ptr<rocksdb::Cache> cache_;
  mutable RowCache row_cache_;
  std::shared_ptr<Pinning> pinning_;
  const std::shared_ptr<FaultRecovery> recovery_ = std::make_shared<FaultRecovery>();
  std::unique_ptr<rocksdb::DB> db_;
  std::unique_ptr<ScanCompactor> scan_compactor_;
  mutable Snapshots snapshots_;
  mutable std::shared_mutex unlogged_changes_;
  std::mutex creation_mutex_;
  std::array<std::atomic<rocksdb::ColumnFamilyHandle*>, kSlots> families_ = {};
};

}  // namespace colonnade::rocks
