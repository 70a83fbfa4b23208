#include "engine/rocksdb/row_cache.h"

#include <algorithm>
#include <cassert>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "engine/rocksdb/compat.h"
#include "engine/rocksdb/stored_keys.h"
#include "model/packed_fields.h"

namespace colonnade::rocks {
namespace {

constexpr size_t kMaxRowBytes = size_t{16} << 10;
// An update copies the row, so one that is no longer read is given up.
constexpr int kMaxUnreadUpdates = 8;

// Appends an entry to a row. Returns false if the row would be too large.
bool Append(CachedRow& row, std::string_view key, std::string_view value) {
  if (row.entries.size() + key.size() + value.size() > kMaxRowBytes) return false;
  PackField(key, row.entries);
  PackField(value, row.entries);
  return true;
}

void Insert(RowLru& rows, std::string_view stored_row, std::shared_ptr<CachedRow> row) {
  row->entries.shrink_to_fit();
  rows.Insert(stored_row, std::move(row));
}

size_t SlotsFor(size_t cache_bytes) {
  return std::clamp<size_t>(cache_bytes / 4096, 1 << 10, 1 << 17);
}

class CachedCursor final : public Cursor {
 public:
  explicit CachedCursor(std::shared_ptr<const CachedRow> row) : row_(std::move(row)) { Seek({}); }

  const CachedRow& row() const { return *row_; }

  void Next() override {
    assert(valid());
    TakeEntry();
  }

  void Seek(std::string_view boundary) override {
    if (!valid() || boundary < key()) {
      rest_ = row_->entries;
      TakeEntry();
    }
    while (valid() && key() < boundary) TakeEntry();
  }

 private:
  void TakeEntry() {
    if (rest_.empty()) {
      SetEnd();
      return;
    }
    const std::string_view next_key = *TakeField(rest_);
    SetEntry(next_key, *TakeField(rest_));
  }

  const std::shared_ptr<const CachedRow> row_;
  std::string_view rest_;  // The entries after the current one.
};

// Puts a row into the cache if its reader steps through all of it, so nothing is read for the
// cache's sake.
class RecordingCursor final : public Cursor {
 public:
  RecordingCursor(std::unique_ptr<Cursor> source, RowLru& rows, std::string_view stored_row,
                  ChangeClock::Moment moment)
      : source_(std::move(source)),
        rows_(rows),
        stored_row_(stored_row),
        row_(std::make_shared<CachedRow>(moment)) {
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
      if (row_ && !Append(*row_, key(), value())) row_.reset();
    } else {
      SetEnd();
      if (row_) Insert(rows_, stored_row_, std::move(row_));
    }
  }

  const std::unique_ptr<Cursor> source_;
  RowLru& rows_;
  const std::string stored_row_;
  std::shared_ptr<CachedRow> row_;  // Null once it is given up, or given away.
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
      if (old.key() != key) fits = fits && Append(row, old.key(), old.value());
    }
    if (write->is_erase()) continue;
    fits = fits && write->tail().size() <= kMaxRowBytes &&
           Append(row, key, value.assign(write->head()).append(write->tail()));
  }
  for (; old.valid(); old.Next()) fits = fits && Append(row, old.key(), old.value());
  return fits;
}

}  // namespace

// Write buffers may take half of the cache and pinned blocks an eighth, so with a quarter for rows
// there is always room for data blocks.
RowCache::RowCache(const std::shared_ptr<rocksdb::Cache>& blocks, size_t cache_bytes)
    : rows_(cache_bytes / 4, [blocks, cache_bytes](
                                 size_t reserved) { blocks->SetCapacity(cache_bytes - reserved); }),
      missed_(4 * SlotsFor(cache_bytes)),
      clock_(SlotsFor(cache_bytes)) {}

std::unique_ptr<Cursor> RowCache::Read(std::string_view stored_row,
                                       ChangeClock::Moment snapshot_moment,
                                       absl::FunctionRef<std::unique_ptr<Cursor>()> read_store) {
  std::shared_ptr<const CachedRow> row = rows_.Find(stored_row);
  if (row && clock_.IsUnchangedSince(stored_row, std::min(row->moment, snapshot_moment))) {
    row->unread_updates.store(0, std::memory_order_relaxed);
    return std::make_unique<CachedCursor>(std::move(row));
  }
  if (!WasMissedLately(stored_row) || !clock_.IsUnchangedSince(stored_row, snapshot_moment)) {
    return read_store();
  }
  return std::make_unique<RecordingCursor>(read_store(), rows_, stored_row, snapshot_moment);
}

void RowCache::Update(const StagedWrites& committed, ChangeClock::Change& change) {
  for (const SpaceWrites& space : committed.spaces()) {
    if (space.writes.size() > ChangeClock::kMaxTrackedWrites) continue;
    // A row whose writes lie apart counts as changed twice, and is not updated.
    for (auto first = space.writes.begin(); first != space.writes.end();) {
      const std::string_view row = StoredRowOf(first->key());
      const auto end = std::find_if(first + 1, space.writes.end(), [row](const StagedWrite& write) {
        return StoredRowOf(write.key()) != row;
      });
      UpdateRow(row, {first, end}, change);
      first = end;
    }
  }
}

void RowCache::UpdateRow(std::string_view stored_row, std::span<const StagedWrite> writes,
                         ChangeClock::Change& change) {
  std::shared_ptr<const CachedRow> cached = rows_.Find(stored_row);
  if (!cached) return;
  CachedCursor old(std::move(cached));
  auto row = std::make_shared<CachedRow>(change.End());
  row->unread_updates = old.row().unread_updates + 1;
  if (row->unread_updates <= kMaxUnreadUpdates &&
      change.IsOnlyOneSince(stored_row, old.row().moment) && Merge(old, writes, *row)) {
    Insert(rows_, stored_row, std::move(row));
  } else {
    rows_.Erase(stored_row);  // The lookup has made it the last to be evicted.
  }
}

bool RowCache::WasMissedLately(std::string_view stored_row) {
  const size_t hash = std::hash<std::string_view>()(stored_row);
  const auto tag = static_cast<uint16_t>(hash >> 48);
  return missed_[hash % missed_.size()].exchange(tag, std::memory_order_relaxed) == tag;
}

}  // namespace colonnade::rocks
