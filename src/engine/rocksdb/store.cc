#include "engine/rocksdb/store.h"

#include <fmt/core.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>
#include <unistd.h>

#include <algorithm>
#include <thread>
#include <vector>

#include "engine/rocksdb/compat.h"
#include "engine/rocksdb/file_spaces.h"
#include "engine/rocksdb/info_log.h"
#include "engine/rocksdb/memtable.h"
#include "engine/rocksdb/pinning.h"
#include "engine/rocksdb/properties.h"
#include "engine/rocksdb/range_tombstones.h"
#include "engine/rocksdb/status.h"
#include "engine/rocksdb/store_files.h"
#include "engine/rocksdb/verify_files.h"
#include "exec/log.h"
#include "model/text.h"

namespace colonnade::rocks {
namespace {

constexpr int kLevel0FilesThatSlowWrites = 64;

// Cuts a key after its row, which is what the bloom filters hold.
class RowPrefix final : public rocksdb::SliceTransform {
 public:
  // Files record this name, and their filters are used only under it.
  const char* Name() const override { return "colonnade.RowPrefix"; }
  bool InDomain(const rocksdb::Slice& key) const override { return !Transform(key).empty(); }
  rocksdb::Slice Transform(const rocksdb::Slice& key) const override {
    return StoredRowOf(key.ToStringView());
  }
};

// A column family's name spells its options, since RocksDB must be given the
// options before anything stored in it can be read.
std::string FamilyName(const SpaceOptions& options) {
  if (options == SpaceOptions{}) return rocksdb::kDefaultColumnFamilyName;
  return fmt::format("c{}-b{}-f{}-m{:d}", static_cast<int>(options.compression), options.block_bits,
                     static_cast<int>(options.bloom_filter), options.in_memory);
}

SpaceOptions OptionsNamed(const std::string& name) {
  if (name == rocksdb::kDefaultColumnFamilyName) return {};
  unsigned char compression = 0;
  unsigned char block_bits = 0;
  unsigned char filter = 0;
  unsigned char in_memory = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): FamilyName() wrote them.
  if (std::sscanf(name.c_str(), "c%hhu-b%hhu-f%hhu-m%hhu", &compression, &block_bits, &filter,
                  &in_memory) != 4) {
    throw Error(Code::kCorruption, fmt::format("unknown RocksDB column family {}", Quoted(name)));
  }
  return {Compression{compression}, block_bits, BloomFilter{filter}, in_memory != 0};
}

rocksdb::CompressionType CodecOf(Compression compression) {
  constexpr std::array kCodecs = {rocksdb::kNoCompression, rocksdb::kLZ4Compression,
                                  rocksdb::kSnappyCompression, rocksdb::kZlibCompression,
                                  rocksdb::kZSTD};
  return kCodecs.at(static_cast<size_t>(compression));
}

size_t MemtableBytes(MemoryBudget budget) {
  return std::min<size_t>(budget.engine_write_buffers() / 3, size_t{64} << 20);
}

// Keeps the WAL and the MANIFEST to what every supported release of RocksDB reads, and
// WalkRecords() too. Defaults change between releases, so none is relied on.
void PinLogFormat(rocksdb::DBOptions& options) {
  options.wal_compression = rocksdb::kNoCompression;
  options.recycle_log_file_num = 0;
  options.track_and_verify_wals_in_manifest = false;
  DisableNewerLogFeatures(options);
}

// Keeps table files to what every supported release of RocksDB reads. The version also fixes the
// encoding of bloom filters and of compressed blocks.
void PinTableFormat(rocksdb::BlockBasedTableOptions& blocks) {
  blocks.format_version = kTableFormatVersion;
  blocks.checksum = rocksdb::kXXH3;
  blocks.data_block_index_type = rocksdb::BlockBasedTableOptions::kDataBlockBinarySearch;
  DisableNewerTableFeatures(blocks);
}

rocksdb::DBOptions DatabaseOptions(MemoryBudget budget) {
  rocksdb::DBOptions options;
  PinLogFormat(options);
  // StoreFiles has checked the logs, so what is left to tolerate is the torn end of a crash.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  options.write_dbid_to_manifest = true;  // So that a database that is restored keeps its identity.
  // A column family that is seldom written must not keep old logs alive.
  options.max_total_wal_size = 4 * MemtableBytes(budget);
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  const int jobs = std::clamp(cores, 2, 16);
  options.max_background_compactions = jobs - std::max(jobs / 4, 1);
  // FaultRecovery needs every queued flush to have a job. Threads start only as they are needed.
  options.max_background_flushes = 4096;
  options.max_subcompactions = std::clamp(cores, 1, 4);
  // Half of the descriptors are left to connections.
  options.max_open_files = static_cast<int>(std::min<int64_t>(::sysconf(_SC_OPEN_MAX) / 2, 50'000));
  options.max_file_opening_threads = 1;
  options.allow_concurrent_memtable_write = false;  // An EntryTree has one writer.
  // Spinning takes the cores from the threads that would form the next group.
  options.enable_write_thread_adaptive_yield = false;
  options.bytes_per_sync = 4 << 20;
  options.manifest_preallocation_size = 0;  // To take and free it would slow each start and end.
  options.db_host_id.clear();               // Files travel, and need not name the machine.
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  return options;
}

}  // namespace

Store::Store(const MarkedDirectory& database, MemoryBudget budget, bool salvage)
    : is_shared_(database.is_shared()),
      budget_(budget),
      cache_(rocksdb::NewLRUCache(budget.cache(), /*num_shard_bits=*/4)),
      write_buffers_(
          std::make_shared<rocksdb::WriteBufferManager>(budget.engine_write_buffers(), cache_)),
      row_cache_(cache_, budget.cache()),
      pinning_(std::make_shared<Pinning>(cache_, write_buffers_)),
      reserve_(is_shared_ ? "" : database / kReserveFile),
      files_(std::make_shared<StoreFiles>(database, salvage)),
      env_(NewStoreEnv(files_)) {
  rocksdb::DBOptions options = DatabaseOptions(budget);
  options.create_if_missing = database.is_new();
  options.env = env_.get();
  options.info_log = is_shared_ ? NewSilentLog() : NewInfoLog(files_->path());
  options.write_buffer_manager = write_buffers_;
  options.listeners = {recovery_};
  Open(options);
  try {
    RemoveRangeTombstones();
  } catch (...) {
    Close();
    throw;
  }
  tombstone_compactor_ = std::make_unique<TombstoneCompactor>(*db_, *recovery_);
  scan_compactor_ = std::make_unique<ScanCompactor>(*db_, *recovery_);
}

void Store::Open(const rocksdb::DBOptions& options) {
  const std::string& path = files_->path();
  std::vector<std::string> names = {rocksdb::kDefaultColumnFamilyName};
  if (!options.create_if_missing) Check(rocksdb::DB::ListColumnFamilies(options, path, &names));
  std::vector<rocksdb::ColumnFamilyDescriptor> descriptors;
  descriptors.reserve(names.size());
  for (const std::string& name : names) {
    descriptors.emplace_back(name, FamilyOptionsFor(OptionsNamed(name)));
  }

  std::vector<rocksdb::ColumnFamilyHandle*> handles;
  const auto open = [&](bool read_only) {
    return OpenDb(options, path, descriptors, read_only, handles, db_);
  };
  rocksdb::Status status = open(is_shared_);
  if (!status.ok() && pinning_->has_met_damage()) status = open(is_shared_);
  if (is_shared_ && status.ok()) {
    is_read_only_ = true;
  } else if (!is_shared_ && status.IsIOError() && !options.create_if_missing &&
             reserve_.ReleaseIfShort() && open(/*read_only=*/true).ok()) {
    is_read_only_ = true;
    recovery_->StopForGood(rocksdb::Status::IOError(
        "the database is open only for reading; make room on its disk, and open it again",
        status.ToString()));
  } else {
    CheckNamingFile(status, path);
  }
  recovery_->Attach(db_.get());
  files_->NoteOpened();
  if (!is_read_only_) LetChildrenExit();
  for (auto* handle : handles) families_.at(SlotOf(OptionsNamed(handle->GetName()))) = handle;
}

void Store::RemoveRangeTombstones() {
  if (!inventory().contents().is_free_of_range_tombstones) {
    try {
      CheckWritable();
      CompactRangeTombstones(*db_, Families());
      inventory().Update([](auto& contents) { contents.is_free_of_range_tombstones = true; });
    } catch (const Error&) {
      // Reads must then heed the tombstones, and so would not notice a file that is damaged.
      const FileReport report = VerifyTableFiles(*this, {});
      if (report.faults.empty()) return;
      throw Error(Code::kCorruption, report.faults.front());
    }
  }
  ignores_range_tombstones_ = true;
}

Store::~Store() {
  tombstone_compactor_->WaitBriefly();
  scan_compactor_.reset();
  tombstone_compactor_.reset();
  Close();
}

// A store that was closed has no logs, so it opens at once and checksums cover all of it.
void Store::Close() noexcept {
  const bool is_flushed = !is_read_only_ && FlushAll();
  for (auto* family : Families()) db_->DestroyColumnFamilyHandle(family).PermitUncheckedError();
  recovery_->Attach(nullptr);
  db_.reset();
  try {
    if (!is_read_only_) files_->NoteClosed(is_flushed);
  } catch (const std::exception& error) {
    LogWarning(fmt::format("the next start will recover from the log: {}", error.what()));
  }
}

rocksdb::Status Store::Flush(rocksdb::ColumnFamilyHandle* family) const {
  rocksdb::FlushOptions at_once;
  at_once.allow_write_stall = true;
  rocksdb::Status status = db_->Flush(at_once, family);
  // Once an attempt to resume has failed, RocksDB 7.8 no longer waits for any flush.
  while (status.ok() && recovery_->has_ever_stopped() &&
         IntProperty(*db_, family, rocksdb::DB::Properties::kNumImmutableMemTable) != 0) {
    if (recovery_->has_stopped()) return recovery_->cause();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return status;
}

bool Store::FlushAll() {
  using Properties = rocksdb::DB::Properties;
  reserve_.ReleaseIfShort();
  bool is_flushed = Sync().ok();
  // The logs are removed on the strength of this, so it does not go by the status alone.
  for (auto* family : Families()) {
    is_flushed &= Flush(family).ok() &&
                  IntProperty(*db_, family, Properties::kNumEntriesActiveMemTable) == 0 &&
                  IntProperty(*db_, family, Properties::kNumImmutableMemTable) == 0;
  }
  return is_flushed && !recovery_->has_stopped();
}

std::vector<rocksdb::ColumnFamilyHandle*> Store::Families() const {
  std::vector<rocksdb::ColumnFamilyHandle*> families;
  for (const auto& family : families_) {
    if (family != nullptr) families.push_back(family);
  }
  return families;
}

Inventory& Store::inventory() const { return files_->inventory(); }

void Store::Prepare(const Space& space) {
  const std::lock_guard lock(creation_mutex_);
  auto& slot = families_.at(SlotOf(space.options));
  if (slot != nullptr) return;
  CheckWritable();
  const std::shared_lock unlogged(unlogged_changes_);
  rocksdb::ColumnFamilyHandle* handle = nullptr;
  Check(
      db_->CreateColumnFamily(FamilyOptionsFor(space.options), FamilyName(space.options), &handle));
  slot = handle;
}

rocksdb::ColumnFamilyHandle* Store::FamilyOf(const Space& space) const {
  rocksdb::ColumnFamilyHandle* const handle = families_.at(SlotOf(space.options));
  if (handle == nullptr) {
    throw Error(Code::kCorruption,
                fmt::format("RocksDB lacks the column family {}", FamilyName(space.options)));
  }
  return handle;
}

size_t Store::memory_bytes() const { return cache_->GetUsage() + row_cache_.bytes(); }

void Store::CheckWritable() const {
  if (is_shared_) throw Error(Code::kReadOnly, "the directory has been opened only for reading");
  recovery_->Resume(*db_);
}

void Store::CheckRoom(size_t bytes) const {
  reserve_.Cover(write_buffers_->memory_usage() + bytes);
  if (!recovery_->compaction_lacks_room()) return;
  // If level 0 went on growing, RocksDB would block every write, that of a DROP TABLE too.
  for (auto* family : Families()) {
    if (CountLevel0Files(*db_, family) < kLevel0FilesThatSlowWrites) continue;
    throw Error(Code::kIoError,
                "No space left on device: the disk has too little for a compaction. Drop a table, "
                "or make room");
  }
}

std::string Store::Fault() const try {
  if (is_shared_) return {};
  CheckWritable();
  CheckRoom(0);
  return reserve_.Shortage();
} catch (const Error& error) {
  return std::string(error.detail());
}

size_t Store::SlotOf(const SpaceOptions& options) {
  auto slot = static_cast<size_t>(options.compression);
  slot = slot * (SpaceOptions::kMaxBlockBits + 1) + options.block_bits;
  slot = slot * 3 + static_cast<size_t>(options.bloom_filter);
  return slot * 2 + (options.in_memory ? 1 : 0);
}

rocksdb::ColumnFamilyOptions Store::FamilyOptionsFor(const SpaceOptions& options) const {
  rocksdb::BlockBasedTableOptions blocks;
  blocks.block_size = size_t{1} << options.block_bits;
  blocks.block_cache = cache_;
  PinTableFormat(blocks);
  // Indexes and filters are cached in pieces like the data, so the budget bounds them too.
  blocks.cache_index_and_filter_blocks = true;
  blocks.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  if (options.bloom_filter != BloomFilter::kNone) {
    blocks.filter_policy.reset(rocksdb::NewBloomFilterPolicy(/*bits_per_key=*/10));
    blocks.partition_filters = true;
  }
  blocks.whole_key_filtering = options.bloom_filter == BloomFilter::kRowsAndKeys;
  if (options.in_memory) {
    blocks.prepopulate_block_cache =
        rocksdb::BlockBasedTableOptions::PrepopulateBlockCache::kFlushOnly;
  }

  rocksdb::ColumnFamilyOptions family;
  family.table_factory = pinning_->NewFactory(blocks);
  family.table_properties_collector_factories = {NewSpaceLister()};
  family.compression = CodecOf(options.compression);
  family.prefix_extractor = std::make_shared<RowPrefix>();
  family.memtable_prefix_bloom_size_ratio = 0.02;
  family.memtable_factory = NewMemtableFactory();
  family.write_buffer_size = MemtableBytes(budget_);
  family.max_write_buffer_number = 3;
  // A large commit adds two files side by side to level 0, so these count half as many runs.
  family.level0_file_num_compaction_trigger = 16;
  family.level0_slowdown_writes_trigger = kLevel0FilesThatSlowWrites;
  family.level0_stop_writes_trigger = 128;
  family.level_compaction_dynamic_level_bytes = true;
  family.max_bytes_for_level_base = uint64_t{1} << 30;
  return family;
}

}  // namespace colonnade::rocks
