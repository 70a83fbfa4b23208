#include "engine/rocksdb/store_reader.h"

#include <rocksdb/perf_context.h>
#include <rocksdb/perf_level.h>

#include <algorithm>
#include <cassert>
#include <tuple>

#include "engine/rocksdb/file_spaces.h"
#include "engine/rocksdb/status.h"
#include "engine/rocksdb/verify_files.h"

namespace colonnade::rocks {
namespace {

// RocksDB counts each comparison and block in thread-local storage, unless each thread says no.
void StopCounting() { rocksdb::SetPerfLevel(rocksdb::PerfLevel::kDisable); }

// The entries after a value lie after it in its block. The processor's own prefetching starts
// afresh in each page, and a block has only a few. An address beyond the block does no harm.
void PrefetchBeyond(std::string_view value) {
  constexpr size_t kDistance = 1024;
  constexpr size_t kLineBytes = 64;
  const char* const ahead = value.data() + kDistance;
  for (size_t offset = 0; offset < std::min(value.size() + kLineBytes, kDistance);
       offset += kLineBytes)
    __builtin_prefetch(ahead + offset);
}

class StoreCursor final : public Cursor {
 public:
  StoreCursor(const Store& store, const rocksdb::Snapshot* snapshot, const Space& space,
              const KeyRange& range, CursorOptions options)
      : store_(store),
        space_(space),
        family_(store.FamilyOf(space)),
        range_(StoredRange(space, range)),
        lower_(range_.begin),
        upper_(range_.end),
        reverse_(options.reverse) {
    StopCounting();
    rocksdb::ReadOptions read;
    read.snapshot = snapshot;
    read.ignore_range_deletions = store.ignores_range_tombstones();
    read.fill_cache = options.fill_cache || space.options.in_memory;
    read.iterate_upper_bound = &upper_;
    if (reverse_) read.iterate_lower_bound = &lower_;
    // The bloom filters know rows, so they can rule out files only for a read within one.
    read.prefix_same_as_start = !reverse_ && range.IsWithinOneRow();
    read.total_order_seek = !read.prefix_same_as_start;
    spans_rows_ = read.total_order_seek;
    read.adaptive_readahead = true;
    read.table_filter = [this](const rocksdb::TableProperties& file) { return Admits(file); };
    iterator_.reset(store.db().NewIterator(read, family_));
    SeekStored(reverse_ ? range_.end : range_.begin);
    merged_files_ = admitted_files_;
  }

  ~StoreCursor() override {
    // The end of an iterator may delete files that the parent process still reads.
    if (store_.owner().is_inherited()) {
      std::ignore = iterator_.release();
      return;
    }
    if (spans_rows_ && merged_files_ >= ScanCompactor::kCrowdingFiles)
      store_.scan_compactor().NoteScan(family_, seeks_, steps_);
  }

  void Next() override {
    assert(valid());
    // Counting costs a little, and a long scan hardly notices a range of tombstones.
    constexpr uint64_t kWatchedSteps = 64;
    if (++steps_ <= kWatchedSteps && spans_rows_) {
      WatchTombstones(reverse_ ? range_.end : range_.begin, [this] { Step(); });
    } else {
      Step();
    }
    TakeEntry();
    if (steps_ > kWatchedSteps && valid() && !reverse_) PrefetchBeyond(value());
  }

  void Seek(std::string_view boundary) override { SeekStored(StoredKey(space_, boundary)); }

 private:
  bool Admits(const rocksdb::TableProperties& file) {
    if (store_.ignores_range_tombstones() && !MayHoldSpace(file, space_.id)) return false;
    ++admitted_files_;
    return true;
  }

  void Step() {
    if (reverse_) {
      iterator_->Prev();
    } else {
      iterator_->Next();
    }
  }

  void SeekStored(const std::string& boundary) {
    store_.owner().Check();
    ++seeks_;
    if (reverse_) {
      const std::string& above = std::min(boundary, range_.end);
      if (above <= range_.begin) return SetEnd();
      WatchTombstones(above, [&] {
        iterator_->SeekForPrev(above);
        if (iterator_->Valid() && iterator_->key() == above) iterator_->Prev();
      });
    } else {
      const std::string& first = std::max(boundary, range_.begin);
      if (first >= range_.end) return SetEnd();
      WatchTombstones(first, [&] { iterator_->Seek(first); });
    }
    TakeEntry();
  }

  // Makes a move that starts at or beyond `origin`, and reports it if it steps over many erased
  // keys.
  template <class Move>
  void WatchTombstones(const std::string& origin, Move move) {
    const uint64_t& counter = rocksdb::get_perf_context()->internal_delete_skipped_count;
    const uint64_t before = counter;
    rocksdb::SetPerfLevel(rocksdb::PerfLevel::kEnableCount);
    move();
    StopCounting();
    const uint64_t skipped = counter - before;
    if (skipped < TombstoneCompactor::kTombstonesWorthReporting) return;
    const std::string& limit = reverse_ ? range_.begin : range_.end;
    const std::string reached = iterator_->Valid() ? iterator_->key().ToString() : limit;
    store_.tombstone_compactor().NoteSkipped(
        family_, {std::min(origin, reached), std::max(origin, reached)}, skipped);
  }

  void TakeEntry() {
    if (!iterator_->Valid()) {
      SetEnd();
      return CheckNamingFile(iterator_->status(), store_.db().GetName());
    }
    rocksdb::Slice key = iterator_->key();
    key.remove_prefix(kSpacePrefixBytes);
    SetEntry(key.ToStringView(), iterator_->value().ToStringView());
  }

  const Store& store_;
  const Space space_;
  rocksdb::ColumnFamilyHandle* const family_;
  const KeyRange range_;
  const rocksdb::Slice lower_;
  const rocksdb::Slice upper_;
  const bool reverse_;
  std::unique_ptr<rocksdb::Iterator> iterator_;
  bool spans_rows_ = false;
  int admitted_files_ = 0;
  int merged_files_ = 0;  // Those that its first seek went through.
  uint64_t seeks_ = 0;
  uint64_t steps_ = 0;
};

}  // namespace

StoreReader::StoreReader(const Store& store, Sees sees) : store_(store) {
  if (sees == Sees::kLatest) return;
  snapshot_moment_ = store.row_cache().clock().now();
  snapshot_ = store.snapshots().Take(store.db());
}

StoreReader::~StoreReader() {
  if (snapshot_ != nullptr) store_.db().ReleaseSnapshot(snapshot_);
}

std::unique_ptr<Cursor> StoreReader::NewCursor(const Space& space, const KeyRange& range,
                                               CursorOptions options) const {
  const auto read_store = [&]() -> std::unique_ptr<Cursor> {
    return std::make_unique<StoreCursor>(store_, snapshot_, space, range, options);
  };
  if (snapshot_ == nullptr || options.reverse || !options.fill_cache || !range.IsOneWholeRow()) {
    return read_store();
  }
  return store_.row_cache().Read(StoredKey(space, range.begin), snapshot_moment_, read_store);
}

std::optional<std::string> StoreReader::Get(const Space& space, std::string_view key) const {
  StopCounting();
  rocksdb::ReadOptions read;
  read.snapshot = snapshot_;
  read.ignore_range_deletions = store_.ignores_range_tombstones();
  std::string value;
  const rocksdb::Status status =
      store_.db().Get(read, store_.FamilyOf(space), StoredKey(space, key), &value);
  if (status.IsNotFound()) return std::nullopt;
  if (!status.ok()) CheckNamingFile(status, store_.db().GetName());
  return value;
}

uint64_t StoreReader::EstimateBytes(const Space& space, const KeyRange& range) const {
  if (range.empty()) return 0;  // RocksDB asserts that the ends are in order.
  const KeyRange stored = StoredRange(space, range);
  const rocksdb::Range keys(stored.begin, stored.end);
  rocksdb::SizeApproximationOptions options;
  options.include_memtables = true;
  uint64_t bytes = 0;
  Check(store_.db().GetApproximateSizes(options, store_.FamilyOf(space), &keys, 1, &bytes));
  return bytes;
}

bool StoreReader::IsStillCurrent(const Space& space, std::string_view row_part) const {
  return snapshot_ != nullptr &&
         store_.row_cache().clock().IsUnchangedSince(StoredKey(space, row_part), snapshot_moment_);
}

}  // namespace colonnade::rocks
