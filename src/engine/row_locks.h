#pragma once

#include <bitset>
#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <span>
#include <string_view>

namespace colonnade {

// The row locks of one table. Rows hash to stripes, and a holder takes all of its stripes at once,
// so there is no deadlock. Those that conflict are served in order of arrival, so a large commit
// is not starved by small ones. Thread-safe.
class RowLocks {
  static constexpr size_t kStripes = 2048;
  using Stripes = std::bitset<kStripes>;

 public:
  // Holds the locks of some rows for as long as it lives.
  class Holder {
   public:
    // Waits until no other holder has any of the rows.
    Holder(RowLocks& locks, std::span<const std::string_view> rows);
    Holder(const Holder&) = delete;
    Holder& operator=(const Holder&) = delete;
    ~Holder();

   private:
    friend RowLocks;

    RowLocks& locks_;
    Stripes stripes_;
    bool granted_ = false;
    std::condition_variable on_grant_;
  };

 private:
  // Wakes each waiter whose stripes are neither held nor wanted by an earlier one.
  // REQUIRES: `mutex_` is held.
  void GrantWaiting();

  std::mutex mutex_;
  Stripes held_;
  std::list<Holder*> waiting_;
};

// The row locks of every table. Thread-safe.
class TableLocks {
 public:
  // Returns the locks of a table, which last as long as this object.
  RowLocks& Of(uint32_t table) {
    const std::lock_guard lock(mutex_);
    return locks_[table];
  }

 private:
  std::mutex mutex_;
  std::map<uint32_t, RowLocks> locks_;
};

}  // namespace colonnade
