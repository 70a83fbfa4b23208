#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/rocksdb/staged_writes.h"

namespace colonnade::rocks {

// Knows when rows last changed, in fixed memory and without locks. Rows share slots, so it may say
// that a row has changed when only another has, but never the opposite. RocksDB's sequence numbers
// would not do for its moments, since an ingestion need not take one. Thread-safe.
class ChangeClock {
  struct Slot;

 public:
  // A logical time, which advances whenever a change ends.
  using Moment = uint64_t;

  // Announces one commit. It must be alive from before the commit can be seen until it can be seen
  // whole, or has failed.
  class Change {
   public:
    Change(ChangeClock& clock, const StagedWrites& staged);
    Change(const Change&) = delete;
    Change& operator=(const Change&) = delete;
    ~Change();

    // Returns the moment at which the change ended, which the first call fixes.
    // REQUIRES: the change can be seen whole, or has failed.
    Moment End();
    // Whether the row has had no other change since that moment, up to its end.
    // REQUIRES: End() has been called, and the change has a write of the row.
    bool IsOnlyOneSince(std::string_view stored_row, Moment moment) const;

   private:
    ChangeClock& clock_;
    std::vector<Slot*> slots_;
    Moment end_ = 0;
  };

  // More writes than this count as a change of their whole space, so that loads pay nothing.
  static constexpr size_t kMaxTrackedWrites = 1024;

  // The more slots there are, the fewer rows share one.
  explicit ChangeClock(size_t slots) : slots_(slots) {}

  // Returns the moment of the last change that has ended.
  Moment now() const { return now_; }

  // Whether every change to the row that has begun was over by that moment. If so, all snapshots
  // taken between then and this call agree on the row. `stored_row` is its space's prefix and its
  // part.
  bool IsUnchangedSince(std::string_view stored_row, Moment moment) const;

 private:
  struct Slot {
    std::atomic<uint32_t> changes_under_way = 0;
    std::atomic<Moment> changed_at = 0;
  };

  // Whether the row has had just those changes since then, and its whole space none.
  bool HasOnly(uint32_t changes_under_way, std::string_view stored_row, Moment since) const;
  // Returns the slot of a stored row, or given a space's prefix that of the whole space.
  size_t SlotOf(std::string_view stored_prefix) const;

  std::vector<Slot> slots_;
  std::atomic<Moment> now_ = 0;
};

}  // namespace colonnade::rocks
