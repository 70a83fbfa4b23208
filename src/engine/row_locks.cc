#include "engine/row_locks.h"

#include <functional>
#include <utility>

namespace colonnade {
namespace {

constexpr size_t kMaxRowsLockedSingly = 100'000;
// A map that has grown beyond this gives its memory back once it is empty.
constexpr size_t kMaxIdleCapacity = 16'384;

}  // namespace

RowLocks::Holder::Holder(RowLocks& locks, std::span<const std::string_view> rows)
    : locks_(locks), has_whole_table_(rows.size() > kMaxRowsLockedSingly) {
  if (rows.empty()) return;
  if (!has_whole_table_) {
    hashes_.reserve(rows.size());
    for (const std::string_view row : rows) hashes_.push_back(std::hash<std::string_view>()(row));
  }
  std::unique_lock lock(locks_.mutex_);
  Follow(locks_.last_of_table_);
  if (has_whole_table_) {
    for (const auto& [hash, last] : locks_.last_of_row_) Follow(last);
    locks_.last_of_row_.clear();
    locks_.last_of_table_ = this;
  }
  for (const size_t hash : hashes_) Follow(std::exchange(locks_.last_of_row_[hash], this));
  on_turn_.wait(lock, [this] { return leaders_ == 0; });
}

RowLocks::Holder::~Holder() {
  const std::lock_guard lock(locks_.mutex_);
  if (locks_.last_of_table_ == this) locks_.last_of_table_ = nullptr;
  for (const size_t hash : hashes_) {
    const auto last = locks_.last_of_row_.find(hash);
    if (last != locks_.last_of_row_.end() && last->second == this) locks_.last_of_row_.erase(last);
  }
  if (locks_.last_of_row_.empty() && locks_.last_of_row_.capacity() > kMaxIdleCapacity)
    locks_.last_of_row_.rehash(0);
  for (Holder* const follower : followers_) {
    if (--follower->leaders_ == 0) follower->on_turn_.notify_one();
  }
}

void RowLocks::Holder::Follow(Holder* earlier) {
  if (earlier == nullptr || earlier == this) return;
  if (!earlier->followers_.empty() && earlier->followers_.back() == this) return;
  earlier->followers_.push_back(this);
  ++leaders_;
}

}  // namespace colonnade
