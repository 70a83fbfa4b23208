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
  class Holder {
   public:
    // Waits for the rows.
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
  void GrantWaiting();

  std::mutex mutex_;
  Stripes held_;
  std::list<Holder*> waiting_;
};

// The row locks of every table. Thread-safe.
class TableLocks {
 public:
  RowLocks& Of(uint32_t table) {
    const std::lock_guard lock(mutex_);
    return locks_[table];
  }

 private:
  std::mutex mutex_;
  std::map<uint32_t, RowLocks> locks_;
};

}  // namespace colonnade
