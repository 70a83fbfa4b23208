#include "engine/rocksdb/change_clock.h"

#include <functional>

#include "engine/rocksdb/stored_keys.h"

namespace colonnade::rocks {

ChangeClock::Change::Change(ChangeClock& clock, const StagedWrites& staged) : clock_(clock) {
  // More writes than this count as a change of their whole space, so that loads pay nothing.
  constexpr size_t kMostWritesToldApart = 1024;
  const auto add = [this](std::string_view stored_prefix) {
    slots_.push_back(&clock_.slots_[clock_.SlotOf(stored_prefix)]);
  };
  for (const auto& [space, range] : staged.erased_ranges()) add(StoredKey(space, {}));
  for (const auto& [space, writes] : staged.spaces()) {
    if (writes.size() > kMostWritesToldApart) {
      add(StoredKey(space, {}));
      continue;
    }
    std::string_view row;
    for (const StagedWrite& write : writes) {
      if (row.empty() || !write.key().starts_with(row)) add(row = StoredRowOf(write.key()));
    }
  }
  Begin();
}

ChangeClock::Change::Change(ChangeClock& clock, const Space& all_of)
    : clock_(clock), slots_{&clock.slots_[clock.SlotOf(StoredKey(all_of, {}))]} {
  Begin();
}

void ChangeClock::Change::Begin() {
  for (Slot* const slot : slots_) ++slot->changes_under_way;
}

ChangeClock::Change::~Change() {
  const Moment end = ++clock_.now_;
  for (Slot* const slot : slots_) {
    // A change that ended later may have got here first.
    Moment last = slot->changed_at;
    while (last < end && !slot->changed_at.compare_exchange_weak(last, end)) {
    }
    --slot->changes_under_way;
  }
}

bool ChangeClock::IsUnchangedSince(std::string_view stored_row, Moment moment) const {
  const auto is_unchanged = [&](std::string_view stored_prefix) {
    const Slot& slot = slots_[SlotOf(stored_prefix)];
    // In this order, since a change leaves its moment before it stops counting.
    return slot.changes_under_way == 0 && slot.changed_at <= moment;
  };
  return is_unchanged(stored_row) && is_unchanged(stored_row.substr(0, kSpacePrefixBytes));
}

size_t ChangeClock::SlotOf(std::string_view stored_prefix) const {
  return std::hash<std::string_view>()(stored_prefix) % slots_.size();
}

}  // namespace colonnade::rocks
