#include "engine/rocksdb/row_cache.h"

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "engine/rocksdb/stored_keys.h"
#include "model/packed_fields.h"

namespace colonnade::rocks {
namespace {

constexpr size_t kMostRowBytes = size_t{16} << 10;
// An update copies the row, so one that is no longer read is given up.
constexpr int kMostUnreadUpdates = 8;

struct CachedRow {
  ChangeClock::Moment moment = 0;  // Of the snapshot or the commit that it comes from.
  std::string entries = {};        // Packed fields: each key, and then its value.
  mutable std::atomic<int> unread_updates = 0;

  // Returns false if the row would be too large.
  bool Add(std::string_view key, std::string_view value) {
    if (entries.size() + key.size() + value.size() > kMostRowBytes) return false;
    PackField(key, entries);
    PackField(value, entries);
    return true;
  }
};

void Insert(rocksdb::Cache& cache, const std::string& cache_key, std::unique_ptr<CachedRow> row) {
  row->entries.shrink_to_fit();
  const size_t charge = sizeof(CachedRow) + row->entries.capacity();
  const auto deleter = [](const rocksdb::Slice& /*key*/, void* inserted) {
    delete static_cast<CachedRow*>(inserted);
  };
  // A cache that has no room deletes it.
  cache.Insert(cache_key, row.release(), charge, deleter).PermitUncheckedError();
}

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

  const CachedRow& row() const { return row_; }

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
        row_(std::make_unique<CachedRow>(moment)) {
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
      if (row_ && !row_->Add(key(), value())) row_.reset();
    } else {
      SetEnd();
      if (row_) Insert(cache_, cache_key_, std::move(row_));
    }
  }

  const std::unique_ptr<Cursor> source_;
  rocksdb::Cache& cache_;
  const std::string cache_key_;
  std::unique_ptr<CachedRow> row_;  // Null once it is given up, or given away.
};

// Fills `row` with the entries of `old` as the writes leave them. Returns false if they do not fit.
bool Merge(CachedCursor& old, std::span<const StagedWrite> writes, CachedRow& row) {
  std::map<std::string_view, const StagedWrite*> last_writes;
  for (const StagedWrite& write : writes) {
    last_writes[write.key().substr(kSpacePrefixBytes)] = &write;
  }
  row.entries.reserve(old.row().entries.size());
  bool fits = true;
  std::string value;
  for (const auto& [key, write] : last_writes) {
    for (; old.valid() && old.key() <= key; old.Next()) {
      if (old.key() != key) fits = fits && row.Add(old.key(), old.value());
    }
    if (write->is_erase()) continue;
    fits = fits && write->tail().size() <= kMostRowBytes &&
           row.Add(key, value.assign(write->head()).append(write->tail()));
  }
  for (; old.valid(); old.Next()) fits = fits && row.Add(old.key(), old.value());
  return fits;
}

}  // namespace

RowCache::RowCache(std::shared_ptr<rocksdb::Cache> cache)
    : cache_(std::move(cache)), missed_(4 * SlotsFor(*cache_)), clock_(SlotsFor(*cache_)) {}

std::unique_ptr<Cursor> RowCache::Read(std::string_view stored_row,
                                       ChangeClock::Moment snapshot_moment,
                                       absl::FunctionRef<std::unique_ptr<Cursor>()> read_store) {
  std::string key = CacheKeyOf(stored_row);
  if (rocksdb::Cache::Handle* const handle = cache_->Lookup(key)) {
    auto cached = std::make_unique<CachedCursor>(*cache_, handle);
    if (clock_.IsUnchangedSince(stored_row, std::min(cached->row().moment, snapshot_moment))) {
      cached->row().unread_updates.store(0, std::memory_order_relaxed);
      return cached;
    }
  }
  if (!WasMissedLately(stored_row) || !clock_.IsUnchangedSince(stored_row, snapshot_moment)) {
    return read_store();
  }
  return std::make_unique<RecordingCursor>(read_store(), *cache_, std::move(key), snapshot_moment);
}

void RowCache::Update(const StagedWrites& committed, ChangeClock::Change& change) {
  for (const SpaceWrites& space : committed.spaces()) {
    if (space.writes.size() > ChangeClock::kMostWritesToldApart) continue;
    // A row whose writes lie apart counts as changed twice, and is not updated.
    for (auto first = space.writes.begin(); first != space.writes.end();) {
      const std::string_view row = StoredRowOf(first->key());
      const auto end = std::find_if(first + 1, space.writes.end(), [row](const StagedWrite& write) {
        return StoredRowOf(write.key()) != row;
      });
      UpdateRow(row, {std::exchange(first, end), end}, change);
    }
  }
}

void RowCache::UpdateRow(std::string_view stored_row, std::span<const StagedWrite> writes,
                         ChangeClock::Change& change) {
  const std::string key = CacheKeyOf(stored_row);
  rocksdb::Cache::Handle* const handle = stored_row.empty() ? nullptr : cache_->Lookup(key);
  if (handle == nullptr) return;
  CachedCursor old(*cache_, handle);
  auto row = std::make_unique<CachedRow>(change.End());
  row->unread_updates = old.row().unread_updates + 1;
  if (row->unread_updates <= kMostUnreadUpdates &&
      change.IsOnlyOneSince(stored_row, old.row().moment) && Merge(old, writes, *row)) {
    Insert(*cache_, key, std::move(row));
  } else {
    cache_->Erase(key);  // The lookup has made it young again.
  }
}

bool RowCache::WasMissedLately(std::string_view stored_row) {
  const size_t hash = std::hash<std::string_view>()(stored_row);
  const auto tag = static_cast<uint16_t>(hash >> 48);
  return missed_[hash % missed_.size()].exchange(tag, std::memory_order_relaxed) == tag;
}

}  // namespace colonnade::rocks
