#include "engine/rocksdb/row_cache.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "model/packed_fields.h"

namespace colonnade::rocks {
namespace {

constexpr size_t kMostRowBytes = size_t{16} << 10;

struct CachedRow {
  ChangeClock::Moment moment = 0;  // Of the snapshot that it was read from.
  std::string entries = {};        // Packed fields: each key, and then its value.
};

// The keys of blocks have 16 bytes. These are longer, so that no row can pass for a block.
std::string CacheKeyOf(std::string_view stored_row) {
  return std::string(16, '\0').append(stored_row);
}

size_t SlotsFor(const rocksdb::Cache& cache) {
  return std::clamp<size_t>(cache.GetCapacity() / 4096, 1 << 10, 1 << 17);
}

class CachedCursor final : public Cursor {
 public:
  // Takes over the handle.
  CachedCursor(rocksdb::Cache& cache, rocksdb::Cache::Handle* handle)
      : cache_(cache), handle_(handle), row_(*static_cast<const CachedRow*>(cache.Value(handle))) {
    Seek({});
  }
  ~CachedCursor() override { cache_.Release(handle_); }

  ChangeClock::Moment moment() const { return row_.moment; }

  void Next() override {
    if (rest_.empty()) return SetEnd();
    const std::string_view next_key = *TakeField(rest_);
    SetEntry(next_key, *TakeField(rest_));
  }

  void Seek(std::string_view boundary) override {
    if (!valid() || boundary < key()) {
      rest_ = row_.entries;
      Next();
    }
    while (valid() && key() < boundary) Next();
  }

 private:
  rocksdb::Cache& cache_;
  rocksdb::Cache::Handle* const handle_;
  const CachedRow& row_;
  std::string_view rest_;
};

// Puts a row into the cache if its reader steps through all of it, so nothing is read for the
// cache's sake.
class RecordingCursor final : public Cursor {
 public:
  RecordingCursor(std::unique_ptr<Cursor> source, rocksdb::Cache& cache, std::string cache_key,
                  ChangeClock::Moment moment)
      : source_(std::move(source)),
        cache_(cache),
        cache_key_(std::move(cache_key)),
        row_(std::make_unique<CachedRow>(CachedRow{moment})) {
    Follow();
  }

  void Next() override {
    source_->Next();
    Follow();
  }

  void Seek(std::string_view boundary) override {
    row_.reset();
    source_->Seek(boundary);
    Follow();
  }

 private:
  void Follow() {
    if (source_->valid()) {
      SetEntry(source_->key(), source_->value());
      if (row_) Record();
    } else {
      SetEnd();
      if (row_) Insert();
    }
  }

  void Record() {
    std::string& entries = row_->entries;
    if (entries.size() + key().size() + value().size() > kMostRowBytes) return row_.reset();
    PackField(key(), entries);
    PackField(value(), entries);
  }

  void Insert() {
    row_->entries.shrink_to_fit();
    const size_t charge = sizeof(CachedRow) + row_->entries.capacity();
    const auto deleter = [](const rocksdb::Slice& /*key*/, void* row) {
      delete static_cast<CachedRow*>(row);
    };
    // A cache that has no room deletes it.
    cache_.Insert(cache_key_, row_.release(), charge, deleter).PermitUncheckedError();
  }

  const std::unique_ptr<Cursor> source_;
  rocksdb::Cache& cache_;
  const std::string cache_key_;
  std::unique_ptr<CachedRow> row_;  // Null once it is given up, or given away.
};

}  // namespace

RowCache::RowCache(std::shared_ptr<rocksdb::Cache> cache)
    : cache_(std::move(cache)), missed_(4 * SlotsFor(*cache_)), clock_(SlotsFor(*cache_)) {}

std::unique_ptr<Cursor> RowCache::Read(std::string_view stored_row,
                                       ChangeClock::Moment snapshot_moment,
                                       absl::FunctionRef<std::unique_ptr<Cursor>()> read_store) {
  std::string key = CacheKeyOf(stored_row);
  if (rocksdb::Cache::Handle* const handle = cache_->Lookup(key)) {
    auto cached = std::make_unique<CachedCursor>(*cache_, handle);
    if (clock_.IsUnchangedSince(stored_row, std::min(cached->moment(), snapshot_moment))) {
      return cached;
    }
  }
  if (!WasMissedLately(stored_row) || !clock_.IsUnchangedSince(stored_row, snapshot_moment)) {
    return read_store();
  }
  return std::make_unique<RecordingCursor>(read_store(), *cache_, std::move(key), snapshot_moment);
}

bool RowCache::WasMissedLately(std::string_view stored_row) {
  const size_t hash = std::hash<std::string_view>()(stored_row);
  const auto tag = static_cast<uint16_t>(hash >> 48);
  return missed_[hash % missed_.size()].exchange(tag, std::memory_order_relaxed) == tag;
}

}  // namespace colonnade::rocks
