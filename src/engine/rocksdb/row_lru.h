#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "engine/rocksdb/change_clock.h"

namespace colonnade::rocks {

// A copy of all the entries of one row. Only its counter changes once it is in a RowLru.
struct CachedRow {
  ChangeClock::Moment moment = 0;  // That of the snapshot or the commit that it comes from.
  std::string entries = {};        // Packed fields: each key, and then its value.
  mutable std::atomic<int> unread_updates = 0;  // The commits applied to it since its last read.
};

// Holds rows by their stored keys, and evicts the least recently used to stay within a capacity.
// Keys hash to shards, each with its own lock and an equal part of the capacity, so readers of
// different rows seldom meet. Thread-safe.
class RowLru {
 public:
  // `on_resize` is told how many bytes to set aside for the rows. That is at least bytes() once
  // Insert() has returned, and at most `capacity`. It changes in steps, and the calls take turns.
  RowLru(size_t capacity, std::function<void(size_t reserved_bytes)> on_resize);

  // Returns the row and makes it the most recently used, or returns null. The row stays valid for
  // its holder after it has been evicted or replaced.
  std::shared_ptr<const CachedRow> Find(std::string_view key);
  // Adds a row in place of any with the same key. One that is larger than a shard is not kept.
  void Insert(std::string_view key, std::shared_ptr<const CachedRow> row);
  // Removes the row with this key, if there is one.
  void Erase(std::string_view key);

  // Returns the memory that the rows take, with their keys and bookkeeping.
  size_t bytes() const { return bytes_; }

 private:
  static constexpr size_t kShards = 16;

  struct Entry {
    std::string key;
    std::shared_ptr<const CachedRow> row;

    // Returns what the entry counts for in bytes().
    size_t charge() const;
  };
  using Entries = std::list<Entry>;

  // The alignment keeps the locks of two shards out of one cache line.
  struct alignas(64) Shard {
    std::mutex mutex;
    Entries entries;                                                // Most recently used first.
    std::unordered_map<std::string_view, Entries::iterator> index;  // It views the entries' keys.
    size_t bytes = 0;
  };

  Shard& ShardOf(std::string_view key);
  // Moves the entry with this key, if there is one, to `removed`, so that the caller can free it
  // outside the lock. REQUIRES: the shard's mutex is held.
  void Remove(Shard& shard, std::string_view key, Entries& removed);
  // Calls `on_resize_` if bytes() has outgrown the reservation, or fallen well below it.
  void AdjustReservation();

  const size_t capacity_;
  const std::function<void(size_t)> on_resize_;
  std::array<Shard, kShards> shards_;
  std::atomic<size_t> bytes_ = 0;
  std::mutex reservation_mutex_;
  std::atomic<size_t> reserved_bytes_ = 0;
};

}  // namespace colonnade::rocks
