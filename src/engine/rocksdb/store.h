#pragma once

#include <rocksdb/db.h>
#include <rocksdb/write_batch.h>
#include <rocksdb/write_buffer_manager.h>

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/internal/process_owner.h"
#include "engine/memory_budget.h"
#include "engine/rocksdb/disk_reserve.h"
#include "engine/rocksdb/group_commit.h"
#include "engine/rocksdb/marked_directory.h"
#include "engine/rocksdb/recovery.h"
#include "engine/rocksdb/row_cache.h"
#include "engine/rocksdb/scan_compactor.h"
#include "engine/rocksdb/snapshots.h"
#include "engine/rocksdb/store_env.h"
#include "engine/rocksdb/stored_keys.h"
#include "engine/rocksdb/tombstone_compactor.h"
#include "engine/space.h"

namespace colonnade::rocks {

class Inventory;
class Pinning;
class StoreFiles;

// An open RocksDB with its tuning. Spaces with equal options share a column family, so that
// thousands of tables cost no more memory tables and files than one. Thread-safe.
class Store {
 public:
  // Opens the store of a database, or creates it if the directory is new. `salvage` is as in
  // Options. If the directory is shared, or the disk is too full to open it for writing, it is
  // opened for reading.
  Store(const MarkedDirectory& database, MemoryBudget budget, bool salvage);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  // Returns the database. Throws in a child of fork(), which may still reach the store through an
  // index reader.
  rocksdb::DB& db() const {
    owner_.Check();
    return *db_;
  }
  // Returns the process that has opened the store.
  const ProcessOwner& owner() const { return owner_; }
  // Returns what every snapshot and every ingestion must go through.
  Snapshots& snapshots() const { return snapshots_; }
  // Returns the cache of whole rows.
  RowCache& row_cache() const { return row_cache_; }
  // Returns what cursors report their scans to.
  ScanCompactor& scan_compactor() const { return *scan_compactor_; }
  // Returns what cursors report skipped tombstones to.
  TombstoneCompactor& tombstone_compactor() const { return *tombstone_compactor_; }
  // Returns the room that is held for a full disk.
  DiskReserve& reserve() const { return reserve_; }
  // Returns the record of which WALs and MANIFEST the store has.
  Inventory& inventory() const;

  // Whether the store is open only for reading.
  bool is_read_only() const { return is_read_only_; }
  // Whether reads may ignore range tombstones, as range_tombstones.h explains.
  bool ignores_range_tombstones() const { return ignores_range_tombstones_; }

  // Creates the space's column family if it is the first with these options.
  void Prepare(const Space& space);
  // Returns the column family of a space that has been prepared, maybe before a restart. Throws
  // kCorruption if the store lacks it.
  rocksdb::ColumnFamilyHandle* FamilyOf(const Space& space) const;

  // Returns what the blocks, the memtables and the cached rows take.
  size_t memory_bytes() const;

  // Throws the cause if writes have stopped and cannot resume. Every write starts here.
  void CheckWritable() const;
  // Throws kIoError unless the disk has room for a write that adds `bytes` to the memtables. Every
  // write that adds data asks this.
  void CheckRoom(size_t bytes) const;
  // Returns why writes that add data fail, or nothing if they do not.
  std::string Fault() const;
  // Returns what knows whether writes have stopped, and resumes them.
  FaultRecovery& recovery() const { return *recovery_; }
  // Commits a batch through the WAL. Nothing but this and Sync() may touch the WAL.
  rocksdb::Status Write(rocksdb::WriteBatch& batch, bool sync) const {
    return sync ? group_commit_.Commit(batch) : recovery_->Write(*db_, batch, /*sync=*/false);
  }
  // Makes all that the WAL has durable.
  rocksdb::Status Sync() const {
    rocksdb::WriteBatch nothing;
    return Write(nothing, /*sync=*/true);
  }

  // Moves what a column family has in memory to table files, and waits for that.
  rocksdb::Status Flush(rocksdb::ColumnFamilyHandle* family) const;

  // Returns a lock that is shared by whoever changes the store without going through the WAL. A
  // backup has it alone while it lists the files, or it could hold a later commit and lack such a
  // change.
  std::shared_mutex& unlogged_changes() const { return unlogged_changes_; }

 private:
  // The number of combinations of SpaceOptions, each of which has a slot in `families_`.
  static constexpr size_t kSlots = 5 * (SpaceOptions::kMaxBlockBits + 1) * 3 * 2;
  // Returns the index in `families_` for these options.
  static size_t SlotOf(const SpaceOptions& options);

  // Returns the options of the column family for spaces with these options.
  rocksdb::ColumnFamilyOptions FamilyOptionsFor(const SpaceOptions& options) const;

  // Opens the database with all its column families, for reading only if the disk is too full.
  void Open(const rocksdb::DBOptions& options);
  // Rids a store of the first release of its range tombstones, if that has not been done.
  void RemoveRangeTombstones();
  // Returns the column families that exist.
  std::vector<rocksdb::ColumnFamilyHandle*> Families() const;
  // Flushes every column family, and returns whether the table files have all that was written.
  bool FlushAll();
  // Flushes and closes the database. After a failure the next start recovers from the WAL.
  void Close() noexcept;

  const ProcessOwner owner_;
  const bool is_shared_;
  MemoryBudget budget_;
  std::shared_ptr<rocksdb::Cache> cache_;
  std::shared_ptr<rocksdb::WriteBufferManager> write_buffers_;
  mutable RowCache row_cache_;
  std::shared_ptr<Pinning> pinning_;
  mutable DiskReserve reserve_;
  const std::shared_ptr<StoreFiles> files_;
  const std::unique_ptr<StoreEnv> env_;
  const std::shared_ptr<FaultRecovery> recovery_ = std::make_shared<FaultRecovery>(reserve_, *env_);
  std::unique_ptr<rocksdb::DB> db_;
  mutable GroupCommit group_commit_{
      [this](rocksdb::WriteBatch& batch) { return recovery_->Write(*db_, batch, /*sync=*/true); }};
  bool is_read_only_ = false;
  bool ignores_range_tombstones_ = false;
  std::unique_ptr<TombstoneCompactor> tombstone_compactor_;
  std::unique_ptr<ScanCompactor> scan_compactor_;
  mutable Snapshots snapshots_;
  mutable std::shared_mutex unlogged_changes_;
  std::mutex creation_mutex_;
  std::array<std::atomic<rocksdb::ColumnFamilyHandle*>, kSlots> families_ = {};
};

}  // namespace colonnade::rocks
