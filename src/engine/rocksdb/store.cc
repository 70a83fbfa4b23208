#include "engine/rocksdb/store.h"

#include <fmt/core.h>
#include <rocksdb/cache.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>
#include <rocksdb/write_buffer_manager.h>
#include <unistd.h>

#include <algorithm>
#include <thread>
#include <vector>

#include "engine/rocksdb/pinning.h"
#include "engine/rocksdb/status.h"
#include "model/text.h"

namespace colonnade::rocks {
namespace {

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

// What matters reaches a caller, or FaultRecovery. RocksDB's own file of messages would end the
// process when the disk is full.
class NoMessages final : public rocksdb::Logger {
 public:
  NoMessages() : Logger(rocksdb::NUM_INFO_LOG_LEVELS) {}

  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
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

size_t MemoryTableBytes(MemoryBudget budget) {
  return std::min<size_t>(budget.engine_write_buffers() / 3, size_t{64} << 20);
}

rocksdb::DBOptions DatabaseOptions(MemoryBudget budget,
                                   const std::shared_ptr<rocksdb::Cache>& cache) {
  rocksdb::DBOptions options;
  options.create_if_missing = true;
  options.write_buffer_manager =
      std::make_shared<rocksdb::WriteBufferManager>(budget.engine_write_buffers(), cache);
  // A column family that is seldom written must not keep old logs alive.
  options.max_total_wal_size = 4 * MemoryTableBytes(budget);
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  options.max_background_jobs = std::clamp(cores, 2, 16);
  options.max_subcompactions = std::clamp(cores, 1, 4);
  // Half of the descriptors are left to connections.
  options.max_open_files = static_cast<int>(std::min<int64_t>(::sysconf(_SC_OPEN_MAX) / 2, 50'000));
  options.max_file_opening_threads = 1;
  // In a group commit the leader does the work and the others sleep. Spinning takes the cores
  // from the threads that would form the next group.
  options.allow_concurrent_memtable_write = false;
  options.enable_write_thread_adaptive_yield = false;
  options.bytes_per_sync = 4 << 20;
  options.info_log = std::make_shared<NoMessages>();
  options.db_host_id.clear();  // Files travel, and need not name the machine.
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  return options;
}

}  // namespace

Store::Store(const std::string& path, MemoryBudget budget, bool salvage)
    : budget_(budget),
      cache_(rocksdb::NewLRUCache(budget.cache(), /*num_shard_bits=*/4)),
      row_cache_(cache_) {
  rocksdb::DBOptions options = DatabaseOptions(budget, cache_);
  options.listeners = {recovery_};
  pinning_ = std::make_shared<Pinning>(cache_, options.write_buffer_manager);
  std::vector<std::string> names = {rocksdb::kDefaultColumnFamilyName};
  const rocksdb::Status listed = rocksdb::DB::ListColumnFamilies(options, path, &names);
  if (!listed.IsPathNotFound()) Check(listed);

  std::vector<rocksdb::ColumnFamilyDescriptor> descriptors;
  descriptors.reserve(names.size());
  for (const std::string& name : names) {
    descriptors.emplace_back(name, FamilyOptionsFor(OptionsNamed(name)));
  }
  std::vector<rocksdb::ColumnFamilyHandle*> handles;
  try {
    db_ = OpenWithoutLoss(options, path, descriptors, handles, salvage);
  } catch (const Error&) {
    if (!pinning_->has_met_damage()) throw;
    db_ = OpenWithoutLoss(options, path, descriptors, handles, salvage);
  }
  for (auto* handle : handles) families_.at(SlotOf(OptionsNamed(handle->GetName()))) = handle;
  scan_compactor_ = std::make_unique<ScanCompactor>(*db_, *recovery_);
}

// A store that was closed has nothing in its log, so it opens at once and checksums cover all of
// it.
Store::~Store() {
  scan_compactor_.reset();
  Sync().PermitUncheckedError();
  // Each start adds a log, and only a flush removes the old ones.
  constexpr size_t kMostIdleLogs = 16;
  if (rocksdb::VectorLogPtr logs;
      db_->GetSortedWalFiles(logs).ok() && logs.size() > kMostIdleLogs) {
    GiveSomethingToFlush(*db_).PermitUncheckedError();
  }
  rocksdb::FlushOptions at_once;
  at_once.allow_write_stall = true;
  for (auto& family : families_) {
    if (family == nullptr) continue;
    db_->Flush(at_once, family).PermitUncheckedError();
    db_->DestroyColumnFamilyHandle(family).PermitUncheckedError();
  }
}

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

size_t Store::memory_bytes() const { return cache_->GetUsage(); }

std::string Store::Fault() const try {
  CheckWritable();
  return {};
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
  blocks.checksum = rocksdb::kXXH3;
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
  family.compression = CodecOf(options.compression);
  family.prefix_extractor = std::make_shared<RowPrefix>();
  family.memtable_prefix_bloom_size_ratio = 0.02;
  family.write_buffer_size = MemoryTableBytes(budget_);
  family.max_write_buffer_number = 3;
  // A large commit adds two files side by side to level 0, so these count half as many runs.
  family.level0_file_num_compaction_trigger = 16;
  family.level0_slowdown_writes_trigger = 64;
  family.level0_stop_writes_trigger = 128;
  family.level_compaction_dynamic_level_bytes = true;
  family.max_bytes_for_level_base = uint64_t{1} << 30;
  return family;
}

}  // namespace colonnade::rocks
