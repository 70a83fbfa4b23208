#include "engine/rocksdb/change_clock.h"

#include <cassert>
#include <functional>

#include "engine/rocksdb/stored_keys.h"

namespace colonnade::rocks {

ChangeClock::Change::Change(ChangeClock& clock, const StagedWrites& staged) : clock_(clock) {
  const auto add = [this](std::string_view stored_prefix) {
    slots_.push_back(&clock_.slots_[clock_.SlotOf(stored_prefix)]);
  };
  for (const auto& [space, writes] : staged.spaces()) {
    if (writes.size() > kMaxTrackedWrites) {
      add(StoredKey(space, {}));
      continue;
    }
    std::string_view row;
    for (const StagedWrite& write : writes) {
      if (!row.empty() && write.key().starts_with(row)) continue;
      row = StoredRowOf(write.key());
      add(row);
    }
  }
  for (Slot* const slot : slots_) ++slot->changes_under_way;
}

ChangeClock::Moment ChangeClock::Change::End() {
  if (end_ == 0) end_ = ++clock_.now_;
  return end_;
}

// A change that this misses begins after End(), and so has a later moment.
bool ChangeClock::Change::IsOnlyOneSince(std::string_view stored_row, Moment moment) const {
  assert(end_ != 0);
  return clock_.HasOnly(1, stored_row, moment);
}

ChangeClock::Change::~Change() {
  const Moment end = End();
  for (Slot* const slot : slots_) {
    // A change that ended later may have got here first.
    Moment last = slot->changed_at;
    while (last < end && !slot->changed_at.compare_exchange_weak(last, end)) {
    }
    --slot->changes_under_way;
  }
}

bool ChangeClock::IsUnchangedSince(std::string_view stored_row, Moment moment) const {
  return HasOnly(0, stored_row, moment);
}

bool ChangeClock::HasOnly(uint32_t changes_under_way, std::string_view stored_row,
                          Moment since) const {
  const auto has_only = [&](uint32_t changes, std::string_view stored_prefix) {
    const Slot& slot = slots_[SlotOf(stored_prefix)];
    // In this order, since a change leaves its moment before it stops counting.
    return slot.changes_under_way == changes && slot.changed_at <= since;
  };
  return has_only(changes_under_way, stored_row) &&
         has_only(0, stored_row.substr(0, kSpacePrefixBytes));
}

size_t ChangeClock::SlotOf(std::string_view stored_prefix) const {
  return std::hash<std::string_view>()(stored_prefix) % slots_.size();
}

}  // namespace colonnade::rocks
