#include "engine/rocksdb/row_lru.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace colonnade::rocks {

size_t RowLru::Entry::charge() const {
  // The nodes of the list and of the index, the shared row, and the allocator's headers.
  constexpr size_t kOverheadBytes = 256;
  return kOverheadBytes + key.size() + row->entries.capacity();
}

RowLru::RowLru(size_t capacity, std::function<void(size_t)> on_resize)
    : capacity_(capacity), on_resize_(std::move(on_resize)) {}

std::shared_ptr<const CachedRow> RowLru::Find(std::string_view key) {
  Shard& shard = ShardOf(key);
  const std::lock_guard lock(shard.mutex);
  const auto found = shard.index.find(key);
  if (found == shard.index.end()) return nullptr;
  shard.entries.splice(shard.entries.begin(), shard.entries, found->second);
  return found->second->row;
}

void RowLru::Insert(std::string_view key, std::shared_ptr<const CachedRow> row) {
  assert(row != nullptr);
  Entries added;
  const size_t charge = added.emplace_back(std::string(key), std::move(row)).charge();
  const size_t shard_capacity = capacity_ / kShards;
  Entries removed;
  {
    Shard& shard = ShardOf(key);
    const std::lock_guard lock(shard.mutex);
    Remove(shard, key, removed);
    if (charge <= shard_capacity) {
      while (shard.bytes + charge > shard_capacity)
        Remove(shard, shard.entries.back().key, removed);
      shard.index.emplace(added.front().key, added.begin());
      shard.entries.splice(shard.entries.begin(), added);
      shard.bytes += charge;
      bytes_ += charge;
    }
  }
  AdjustReservation();
}

void RowLru::Erase(std::string_view key) {
  Entries removed;
  {
    Shard& shard = ShardOf(key);
    const std::lock_guard lock(shard.mutex);
    Remove(shard, key, removed);
  }
  AdjustReservation();
}

RowLru::Shard& RowLru::ShardOf(std::string_view key) {
  return shards_[std::hash<std::string_view>()(key) % kShards];
}

void RowLru::Remove(Shard& shard, std::string_view key, Entries& removed) {
  const auto found = shard.index.find(key);
  if (found == shard.index.end()) return;
  const Entries::iterator entry = found->second;
  shard.bytes -= entry->charge();
  bytes_ -= entry->charge();
  shard.index.erase(found);
  removed.splice(removed.end(), shard.entries, entry);
}

// The reservation is set one step above the need, and stands until the need has moved by a step.
void RowLru::AdjustReservation() {
  const size_t step = capacity_ / 64;
  const size_t needed = bytes_;
  if (needed <= reserved_bytes_ && reserved_bytes_ <= needed + 2 * step) return;
  const std::lock_guard lock(reservation_mutex_);
  reserved_bytes_ = std::min(bytes_ + step, capacity_);
  on_resize_(reserved_bytes_);
}

}  // namespace colonnade::rocks
