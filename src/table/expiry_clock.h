#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <utility>

#include "colonnade/cell.h"

namespace colonnade {

// Raises `highest` to `time` unless it is later, and returns the later of the two.
inline Timestamp RaiseTo(std::atomic<Timestamp>& highest, Timestamp time) {
  Timestamp seen = highest.load(std::memory_order_relaxed);
  while (seen < time && !highest.compare_exchange_weak(seen, time)) {
  }
  return std::max(seen, time);
}

// The time by which cells expire. It does not go back with the clock by itself, since cells that
// have expired are still stored, and would return. maintenance/clock_setback.h erases them first.
// Thread-safe.
class ExpiryClock {
 public:
  explicit ExpiryClock(std::function<Timestamp()> clock) : clock_(std::move(clock)) {}

  // Returns the clock's time, or the latest time that it has returned before if that is later.
  Timestamp Now() { return RaiseTo(latest_, clock_()); }

  // Returns whether the clock is so far behind Now() that a new cell could expire as it is written.
  // After a smaller step back, Now() stands still until the clock has caught up.
  bool IsSetBack() const {
    constexpr Timestamp kToleratedStep = 500'000'000;
    const Timestamp latest = latest_;  // Read first, so that no other thread can have passed us.
    return latest > clock_() + kToleratedStep;
  }

  // Makes Now() go on from a time that an earlier process has reached.
  void Resume(Timestamp time) { RaiseTo(latest_, time); }
  // Makes Now() go back to the clock's time.
  void SetBack() { latest_ = clock_(); }
  // Returns the clock's own time, which may be before Now().
  Timestamp ReadClock() const { return clock_(); }

 private:
  const std::function<Timestamp()> clock_;
  std::atomic<Timestamp> latest_ = kAutoTimestamp;
};

}  // namespace colonnade
