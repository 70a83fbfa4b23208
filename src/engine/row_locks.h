#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

namespace colonnade {

// The locks on the rows of one table. A holder joins the queues of all its rows at one moment, and
// waits only for those that have come before it. So there is no deadlock, a large holder is not
// starved by small ones, and holders of different rows never meet. Thread-safe.
class RowLocks {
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
    // Queues behind `earlier`, unless that is null. REQUIRES: the locks' mutex is held.
    void Follow(Holder* earlier);

    RowLocks& locks_;
    // With very many rows it takes the whole table instead, which is cheaper.
    const bool has_whole_table_;
    absl::InlinedVector<size_t, 4> hashes_;  // Of its rows.
    std::vector<Holder*> followers_;
    size_t leaders_ = 0;  // How many holders it is still waiting for.
    std::condition_variable on_turn_;
  };

 private:
  std::mutex mutex_;
  // The last holder in the queue of each row, by the row's hash. Those that came before
  // `last_of_table_` are left out, since it follows them all.
  absl::flat_hash_map<size_t, Holder*> last_of_row_;
  Holder* last_of_table_ = nullptr;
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
