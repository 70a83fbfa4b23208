#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "colonnade/error.h"

namespace colonnade::console {

// What the console holds for its pages between calls, by number. A page may vanish without a word,
// so at the limit a newcomer takes the place of the item that has been unused longest. Thread-safe.
template <class Item>
class Registry {
 public:
  // `missing` is the cause that Get() gives for an item that is not there.
  Registry(size_t limit, std::string missing) : limit_(limit), missing_(std::move(missing)) {}

  // Returns the item's number, which no other ever has.
  int64_t Add(std::shared_ptr<Item> item) {
    Entries displaced;  // An item may take long to end, so it does so after the lock is released.
    const std::lock_guard lock(mutex_);
    if (entries_.size() == limit_) displaced.splice(displaced.end(), entries_, entries_.begin());
    entries_.emplace_back(++last_id_, std::move(item));
    return last_id_;
  }

  // Returns the item, or throws kFailedExpectation.
  std::shared_ptr<Item> Get(int64_t id) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(entries_, id, &Entry::first);
    if (found == entries_.end()) throw Error(Code::kFailedExpectation, missing_);
    entries_.splice(entries_.end(), entries_, found);
    return found->second;
  }

  // Lets go of the item, if it is there.
  void Remove(int64_t id) {
    Entries removed;
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(entries_, id, &Entry::first);
    if (found != entries_.end()) removed.splice(removed.end(), entries_, found);
  }

 private:
  using Entry = std::pair<int64_t, std::shared_ptr<Item>>;
  using Entries = std::list<Entry>;

  const size_t limit_;
  const std::string missing_;
  std::mutex mutex_;
  Entries entries_;  // The one that was used last comes last.
  int64_t last_id_ = 0;
};

}  // namespace colonnade::console
