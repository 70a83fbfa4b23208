#include "engine/rocksdb/rocksdb_engine.h"

#include <fmt/core.h>
#include <rocksdb/experimental.h>
#include <rocksdb/metadata.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "engine/rocksdb/backups.h"
#include "engine/rocksdb/commit.h"
#include "engine/rocksdb/marked_directory.h"
#include "engine/rocksdb/status.h"
#include "engine/rocksdb/store_reader.h"
#include "engine/rocksdb/timestamps.h"
#include "engine/rocksdb/verify_files.h"
#include "engine/row_locks.h"
#include "model/ordered_bytes.h"

namespace colonnade::rocks {
namespace {

// Holds its rows from construction to destruction.
class StoreTransaction final : public Transaction {
 public:
  StoreTransaction(const Store& store, Timestamps& timestamps, RowLocks& locks,
                   const RowClaim& claim)
      : rows_(locks, claim.rows),
        reader_(store),
        timestamps_(timestamps),
        table_(claim.table),
        bound_(timestamps.Bound(table_)),
        highest_(bound_) {}

  std::unique_ptr<Cursor> NewCursor(const Space& space, const KeyRange& range,
                                    CursorOptions options) const override {
    return reader_.NewCursor(space, range, options);
  }
  std::optional<std::string> Get(const Space& space, std::string_view key) const override {
    return reader_.Get(space, key);
  }
  uint64_t EstimateBytes(const Space& space, const KeyRange& range) const override {
    return reader_.EstimateBytes(space, range);
  }

  void Put(const Space& space, std::string_view key, std::string_view head,
           std::string_view tail) override {
    staged_.Put(space, key, head, tail);
  }
  void Erase(const Space& space, std::string_view key) override { staged_.Erase(space, key); }
  void EraseRange(const Space& space, const KeyRange& range) override {
    staged_.EraseRange(space, range);
  }
  size_t staged_bytes() const override { return staged_.bytes(); }

  Timestamp DrawTimestamps(size_t count) override { return timestamps_.Draw(count); }
  Timestamp TimestampBound(std::string_view /*row*/) const override { return bound_; }
  void NoteTimestamp(std::string_view /*row*/, Timestamp timestamp) override {
    highest_ = std::max(highest_, timestamp);
  }

  // Returns the writes, once it is safe to commit them.
  StagedWrites& Finish() {
    if (highest_ > bound_) timestamps_.Cover(table_, highest_);
    return staged_;
  }

 private:
  const RowLocks::Holder rows_;
  const StoreReader reader_;
  Timestamps& timestamps_;
  const uint32_t table_;
  const Timestamp bound_;
  Timestamp highest_;
  StagedWrites staged_;
};

class RocksDbEngine final : public Engine {
 public:
  RocksDbEngine(const std::string& directory, const Options& options)
      : budget_{options.memory_bytes},
        bulk_commit_bytes_(options.bulk_commit_bytes != 0
                               ? options.bulk_commit_bytes
                               : std::clamp<size_t>(budget_.writer_run() / 4, 1 << 20, 8 << 20)),
        directory_(directory, kDatabase, MarkedDirectory::Use::kWrite),
        scratch_(directory_.NewEmptyFolder("scratch")),
        store_(directory_ / kStoreFolder, budget_, options.salvage),
        timestamps_(store_, options.clock) {}

  void CreateSpace(const Space& space) override { store_.Prepare(space); }

  void DropSpace(const Space& space) override {
    store_.CheckWritable();
    store_.Prepare(space);
    if (!latest_.NewCursor(space, {})->valid()) return;
    // Deleting whole files would be quicker, but open snapshots would lose them.
    const KeyRange range = StoredRange(space);
    const rocksdb::Slice begin = range.begin;
    const rocksdb::Slice end = range.end;
    rocksdb::WriteBatch batch;
    Check(batch.DeleteRange(store_.FamilyOf(space), begin, end));
    {
      const ChangeClock::Change change(store_.row_cache().clock(), space);
      Check(store_.Write(batch, /*sync=*/false));
    }
    if (latest_.EstimateBytes(space, {}) < kBytesWorthReclaimingAtOnce) return;
    Flush(space);
    Check(rocksdb::experimental::SuggestCompactRange(&store_.db(), store_.FamilyOf(space), &begin,
                                                     &end));
  }

  std::unique_ptr<SpaceReader> TakeSnapshot() override {
    return std::make_unique<StoreReader>(store_, StoreReader::Sees::kSnapshot);
  }

  const SpaceReader* latest() const override { return &latest_; }

  void Transact(const RowClaim& claim, Durability durability,
                absl::FunctionRef<void(Transaction&)> body) override {
    store_.CheckWritable();
    StoreTransaction transaction(store_, timestamps_, locks_.Of(claim.table), claim);
    body(transaction);
    StagedWrites& staged = transaction.Finish();
    if (staged.empty()) return;
    ChangeClock::Change change(store_.row_cache().clock(), staged);
    const bool is_bulk = staged.bytes() >= bulk_commit_bytes_ && staged.erased_ranges().empty();
    if (!is_bulk ||
        !CommitAsFiles(store_, staged, fmt::format("{}/{}", scratch_, ++bulk_commits_))) {
      CommitAsBatch(store_, staged, durability);
      store_.row_cache().Update(staged, change);
    }
  }

  void Sync() override {
    store_.CheckWritable();
    Check(store_.Sync());
  }

  void Flush(const Space& space) override {
    store_.CheckWritable();
    rocksdb::FlushOptions options;
    options.allow_write_stall = true;
    Check(store_.db().Flush(options, store_.FamilyOf(space)));
  }

  void Compact(const Space& space, std::stop_token stop) override {
    store_.CheckWritable();
    std::atomic<bool> cancelled = false;
    const std::stop_callback on_stop(stop, [&cancelled] { cancelled = true; });
    rocksdb::CompactRangeOptions options;
    options.exclusive_manual_compaction = false;
    options.allow_write_stall = true;
    options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
    options.canceled = &cancelled;
    const KeyRange range = StoredRange(space);
    const rocksdb::Slice begin = range.begin;
    const rocksdb::Slice end = range.end;
    const rocksdb::Status status =
        store_.db().CompactRange(options, store_.FamilyOf(space), &begin, &end);
    if (cancelled) throw Error(Code::kCancelled, "the compaction was stopped");
    Check(status);
  }

  BackupInfo Backup(const std::string& directory, const BackupOptions& options) override {
    return AddBackup(store_, directory, options);
  }

  FileReport VerifyFiles(std::stop_token stop) override { return VerifyTableFiles(store_, stop); }

  // Files are cut at about even sizes, so their first keys make good borders.
  std::vector<Shard> Shards(const Space& space) override {
    rocksdb::ColumnFamilyMetaData metadata;
    store_.db().GetColumnFamilyMetaData(store_.FamilyOf(space), &metadata);
    const std::string prefix = StoredKey(space, {});
    std::map<std::string, uint64_t> bytes_by_first_row;
    std::string scratch;
    for (const rocksdb::LevelMetaData& level : metadata.levels) {
      for (const rocksdb::SstFileMetaData& file : level.files) {
        if (!file.smallestkey.starts_with(prefix)) continue;
        std::string_view key = std::string_view(file.smallestkey).substr(prefix.size());
        if (PartSize(key) == 0) continue;
        bytes_by_first_row[std::string(ConsumePart(key, scratch))] += file.size;
      }
    }
    std::vector<Shard> shards(1);
    uint64_t shard_bytes = 0;
    for (const auto& [row, bytes] : bytes_by_first_row) {
      if (shard_bytes >= kShardBytes) {
        shards.push_back({row});
        shard_bytes = 0;
      }
      shard_bytes += bytes;
    }
    return shards;
  }

  std::string scratch_directory() const override { return scratch_; }

  EngineLimits limits() const override { return {.commit_bytes = 2 * budget_.writer_run()}; }

  Peers* peers() override { return nullptr; }

  EngineUsage Usage() override {
    uint64_t snapshots = 0;
    uint64_t disk_bytes = 0;
    store_.db().GetIntProperty(rocksdb::DB::Properties::kNumSnapshots, &snapshots);
    store_.db().GetAggregatedIntProperty(rocksdb::DB::Properties::kTotalSstFilesSize, &disk_bytes);
    rocksdb::VectorLogPtr logs;
    Check(store_.db().GetSortedWalFiles(logs));
    for (const auto& log : logs) disk_bytes += log->SizeFileBytes();
    return {static_cast<int64_t>(snapshots), static_cast<int64_t>(store_.memory_bytes()),
            static_cast<int64_t>(disk_bytes), store_.Fault()};
  }

 private:
  static constexpr uint64_t kShardBytes = uint64_t{32} << 20;
  static constexpr uint64_t kBytesWorthReclaimingAtOnce = uint64_t{4} << 20;

  const MemoryBudget budget_;
  const size_t bulk_commit_bytes_;
  const MarkedDirectory directory_;
  const std::string scratch_;  // For files on their way into the store, and those of sorts.
  Store store_;
  const StoreReader latest_{store_};
  Timestamps timestamps_;
  TableLocks locks_;
  std::atomic<uint64_t> bulk_commits_ = 0;
};

}  // namespace
}  // namespace colonnade::rocks

std::unique_ptr<colonnade::Engine> colonnade::OpenRocksDbEngine(const std::string& directory,
                                                                const Options& options) {
  return std::make_unique<rocks::RocksDbEngine>(directory, options);
}
