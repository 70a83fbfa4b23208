#include "engine/rocksdb/rocksdb_engine.h"

#include <fmt/core.h>
#include <rocksdb/convenience.h>
#include <rocksdb/experimental.h>
#include <rocksdb/metadata.h>

#include <algorithm>
#include <atomic>
#include <cassert>
#include <filesystem>
#include <list>
#include <map>
#include <mutex>

#include "engine/rocksdb/backups.h"
#include "engine/rocksdb/commit.h"
#include "engine/rocksdb/compat.h"
#include "engine/rocksdb/inventory.h"
#include "engine/rocksdb/marked_directory.h"
#include "engine/rocksdb/properties.h"
#include "engine/rocksdb/status.h"
#include "engine/rocksdb/store_reader.h"
#include "engine/rocksdb/timestamps.h"
#include "engine/rocksdb/verify_files.h"
#include "engine/row_locks.h"
#include "exec/log.h"
#include "model/ordered_bytes.h"

namespace colonnade::rocks {
namespace {

// Holds its rows from construction to destruction.
class StoreTransaction final : public EngineTransaction {
 public:
  StoreTransaction(const Store& store, Timestamps& timestamps, TableLocks& locks,
                   std::span<const RowClaim> claims)
      : reader_(store), timestamps_(timestamps) {
    for (const RowClaim& claim : claims) tables_.emplace_back(claim, locks, timestamps);
    SelectClaim(0);
  }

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
    adds_data_ |= space.id != selected_->claim.home.id;
    staged_.Put(space, key, head, tail);
  }
  void Erase(const Space& space, std::string_view key) override { staged_.Erase(space, key); }
  // The keys go one by one, for the reason in range_tombstones.h.
  void EraseRange(const Space& space, const KeyRange& range) override {
    for (auto stored = NewCursor(space, range, {.fill_cache = false}); stored->valid();
         stored->Next()) {
      staged_.Erase(space, stored->key());
    }
  }
  size_t staged_bytes() const override { return staged_.bytes(); }

  void SelectClaim(size_t place) override {
    selected_ = &*std::next(tables_.begin(), static_cast<ptrdiff_t>(place));
  }
  int64_t DrawSequenceNumber() override { return timestamps_.DrawHighest(1); }
  Timestamp DrawTimestamps(size_t count) override {
    const Timestamps::Drawn drawn = timestamps_.Draw(count);
    clock_is_behind_ = drawn.is_behind;
    return drawn.first;
  }
  bool clock_is_behind() const override { return clock_is_behind_; }
  Timestamp DrawHighestTimestamps(size_t count) override { return timestamps_.DrawHighest(count); }
  Timestamp TimestampBound(std::string_view /*row*/) const override { return selected_->bound; }
  void NoteTimestamp(std::string_view /*row*/, Timestamp timestamp) override {
    selected_->highest = std::max(selected_->highest, timestamp);
  }

  // Changes of the catalog do not, and neither do deletes, whose markers go to the claim's home.
  bool adds_data() const { return adds_data_; }

  // Returns the writes, once it is safe to commit them.
  StagedWrites& Finish() {
    for (const ClaimedTable& table : tables_) {
      if (table.highest > table.bound) timestamps_.Cover(table.claim.table, table.highest);
    }
    return staged_;
  }

 private:
  struct ClaimedTable {
    ClaimedTable(const RowClaim& claimed, TableLocks& locks, Timestamps& timestamps)
        : claim(claimed),
          rows(locks.Of(claim.table), claim.rows),
          bound(timestamps.Bound(claim.table)) {}

    const RowClaim& claim;
    const RowLocks::Holder rows;
    const Timestamp bound;
    Timestamp highest = bound;
  };

  const StoreReader reader_;
  Timestamps& timestamps_;
  std::list<ClaimedTable> tables_;
  ClaimedTable* selected_ = nullptr;
  bool clock_is_behind_ = false;
  bool adds_data_ = false;
  StagedWrites staged_;
};

class RocksDbEngine final : public Engine {
 public:
  RocksDbEngine(const std::string& directory, const Options& options)
      : budget_{options.memory_bytes},
        bulk_commit_bytes_(options.bulk_commit_bytes != 0
                               ? options.bulk_commit_bytes
                               : std::clamp<size_t>(budget_.writer_run() / 4, 1 << 20, 8 << 20)),
        directory_(directory, kDatabase,
                   options.read_only ? MarkedDirectory::Use::kRead : MarkedDirectory::Use::kWrite),
        scratch_(options.read_only ? std::filesystem::temp_directory_path().string()
                                   : directory_.NewEmptyFolder(kScratchFolder)),
        store_(directory_, budget_, options.salvage),
        timestamps_(store_, options.clock) {
    directory_.Mark();
  }

  void CreateSpace(const Space& space) override { store_.Prepare(space); }

  void DropSpace(const Space& space) override {
    store_.CheckWritable();
    store_.Prepare(space);
    if (IsKnownEmpty(space)) return;
    const bool disk_is_short = store_.reserve().ReleaseIfShort();
    const KeyRange range = StoredRange(space);
    const rocksdb::Slice begin = range.begin;
    const rocksdb::Slice end = range.end;
    rocksdb::DB& db = store_.db();
    rocksdb::ColumnFamilyHandle* const family = store_.FamilyOf(space);
    // While only the log says that the catalog has given the space up, a salvage could bring back a
    // table that needs it. Only a disk that is too full for the flush is worth that risk.
    const rocksdb::Status flushed = store_.Flush(store_.FamilyOf(kCatalogSpace));
    if (!flushed.IsNoSpace()) Check(flushed);
    // Deleting whole files takes no time and no room, but an open snapshot would lose them.
    if (OpenSnapshots() == 0) {
      const std::shared_lock unlogged(store_.unlogged_changes());
      Check(rocksdb::DeleteFilesInRange(&db, family, &begin, &end, /*include_end=*/false));
    }
    if (IsKnownEmpty(space)) return;
    rocksdb::WriteBatch batch;
    Check(batch.DeleteRange(family, begin, end));
    Check(store_.Write(batch, /*sync=*/false));
    const uint64_t bytes_left = latest_.EstimateBytes(space, {});
    if (bytes_left < (disk_is_short ? kBytesWorthReclaimingWhenShort : kBytesWorthReclaiming))
      return;
    try {
      Flush(space);
      // Other compactions must wait, since they would take the room that this one needs.
      if (disk_is_short) return CompactRange(space, /*is_exclusive=*/true, {});
      Check(rocksdb::experimental::SuggestCompactRange(&db, family, &begin, &end));
    } catch (const Error& error) {
      LogWarning(fmt::format("what was dropped still takes space: {}", error.what()));
    }
  }

  void RaiseFormat() override {
    store_.CheckWritable();
    directory_.RaiseFormat(kFormatVersion);
  }

  uint32_t FirstUnusedSpaceId() const override {
    std::vector<rocksdb::LiveFileMetaData> files;
    store_.db().GetLiveFilesMetaData(&files);
    uint32_t unused = kFirstFreeSpaceId;
    for (const auto& file : files) unused = std::max(unused, SpaceIdOf(file.largestkey) + 1);
    return unused;
  }

  bool HasLostCommits() const override { return store_.inventory().contents().has_lost_commits; }
  void ForgetLostCommits() override {
    store_.inventory().Update([](Inventory::Contents& stored) { stored.has_lost_commits = false; });
  }

  std::unique_ptr<SpaceReader> TakeSnapshot() override {
    return std::make_unique<StoreReader>(store_, StoreReader::Sees::kSnapshot);
  }

  const SpaceReader* latest() const override { return &latest_; }

  Timestamp EstimateTimestamp() override { return timestamps_.Estimate(); }

  void TransactAcross(std::span<const RowClaim> claims, Durability durability,
                      absl::FunctionRef<void(EngineTransaction&)> body) override {
    store_.CheckWritable();
    StoreTransaction transaction(store_, timestamps_, locks_, claims);
    body(transaction);
    StagedWrites& staged = transaction.Finish();
    if (staged.empty()) return;
    if (!transaction.adds_data()) {
      // What frees space must go through on a full disk.
      constexpr uint64_t kSpareBytes = 256 << 10;
      store_.reserve().ReleaseIfShort(staged.bytes() + kSpareBytes);
      return Commit(staged, durability);
    }
    try {
      store_.CheckRoom(staged.bytes() < bulk_commit_bytes_ ? staged.bytes() : 0);
      Commit(staged, durability);
      store_.reserve().NoteFailedCommit(0);
    } catch (const Error&) {
      store_.reserve().NoteFailedCommit(staged.bytes());
      throw;
    }
  }

  void Sync() override {
    store_.CheckWritable();
    Check(store_.Sync());
  }

  void Flush(const Space& space) override {
    store_.CheckWritable();
    Check(store_.Flush(store_.FamilyOf(space)));
  }

  void Compact(const Space& space, std::stop_token stop) override {
    CompactRange(space, /*is_exclusive=*/false, stop);
  }

  BackupInfo Backup(const std::string& directory, const BackupOptions& options) override {
    return AddBackup(store_, directory_, directory, options);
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

  std::string incarnation() const override { return incarnation_; }
  EngineLimits limits() const override { return {.commit_bytes = 2 * budget_.writer_run()}; }

  Peers* peers() override { return nullptr; }

  EngineUsage Usage() override {
    uint64_t disk_bytes = 0;
    store_.db().GetAggregatedIntProperty(rocksdb::DB::Properties::kTotalSstFilesSize, &disk_bytes);
    WalFiles logs;
    store_.db().GetSortedWalFiles(logs).PermitUncheckedError();  // The fault is what matters then.
    for (const auto& log : logs) disk_bytes += log->SizeFileBytes();
    std::string warning = timestamps_.Warning();
    if (const std::string disk = store_.reserve().Warning(); !disk.empty()) {
      warning += (warning.empty() ? "" : "; ") + disk;
    }
    return {static_cast<int64_t>(OpenSnapshots()), static_cast<int64_t>(store_.memory_bytes()),
            static_cast<int64_t>(disk_bytes), store_.Fault(), warning};
  }

 private:
  void Commit(StagedWrites& staged, Durability durability) {
    ChangeClock::Change change(store_.row_cache().clock(), staged);
    if (staged.bytes() < bulk_commit_bytes_ ||
        !CommitAsFiles(store_, staged, fmt::format("{}/{}", scratch_, ++bulk_commits_))) {
      CommitAsBatch(store_, staged, durability);
      store_.row_cache().Update(staged, change);
    }
  }

  void CompactRange(const Space& space, bool is_exclusive, const std::stop_token& stop) {
    store_.CheckWritable();
    std::atomic<bool> cancelled = false;
    const std::stop_callback on_stop(stop, [&cancelled] { cancelled = true; });
    rocksdb::CompactRangeOptions options;
    options.exclusive_manual_compaction = is_exclusive;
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

  // Dropping a table must not depend on its files being readable.
  bool IsKnownEmpty(const Space& space) const {
    try {
      return latest_.EstimateBytes(space, {}) == 0 && !latest_.NewCursor(space, {})->valid();
    } catch (const Error&) {
      return false;
    }
  }

  uint64_t OpenSnapshots() const {
    return IntProperty(store_.db(), rocksdb::DB::Properties::kNumSnapshots);
  }

  static constexpr uint64_t kShardBytes = uint64_t{32} << 20;
  static constexpr uint64_t kBytesWorthReclaiming = uint64_t{4} << 20;
  static constexpr uint64_t kBytesWorthReclaimingWhenShort = 64 << 10;

  const MemoryBudget budget_;
  const size_t bulk_commit_bytes_;
  MarkedDirectory directory_;
  const std::string incarnation_ = directory_.ReadIncarnation();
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
  assert(options.memory_bytes != 0);
  return std::make_unique<rocks::RocksDbEngine>(directory, options);
}
