#include "engine/row_locks.h"

#include <functional>

namespace colonnade {

RowLocks::Holder::Holder(RowLocks& locks, std::span<const std::string_view> rows) : locks_(locks) {
  if (rows.size() > 4 * kStripes) {
    stripes_.set();  // Hashing them would leave hardly any free.
  } else {
    for (const auto row : rows) stripes_.set(std::hash<std::string_view>()(row) % kStripes);
  }
  std::unique_lock lock(locks_.mutex_);
  locks_.waiting_.push_back(this);
  locks_.GrantWaiting();
  on_grant_.wait(lock, [this] { return granted_; });
}

RowLocks::Holder::~Holder() {
  const std::lock_guard lock(locks_.mutex_);
  locks_.held_ &= ~stripes_;
  locks_.GrantWaiting();
}

void RowLocks::GrantWaiting() {
  Stripes spoken_for = held_;
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    Holder& holder = **next;
    if ((spoken_for & holder.stripes_).none()) {
      held_ |= holder.stripes_;
      holder.granted_ = true;
      holder.on_grant_.notify_one();
      next = waiting_.erase(next);
    } else {
      ++next;
    }
    spoken_for |= holder.stripes_;
  }
}

}  // namespace colonnade
