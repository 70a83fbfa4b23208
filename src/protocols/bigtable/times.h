#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>

#include "colonnade/cell.h"

// Bigtable's timestamps are microseconds, which go on long after nanoseconds end in 2262. Up to the
// year 2261 they are stored as nanoseconds, so that TTLs and SQL agree with them. From there on
// each nanosecond stands for one millisecond, which keeps the order and has room for all that are
// left.
namespace colonnade::bigtable {

// Where the second scale begins.
inline constexpr int64_t kFarMicros = 9'200'000'000'000'000;
inline constexpr Timestamp kFarTimestamp = kFarMicros * 1000;

// Returns the least timestamp that stands for `micros` or a later time. REQUIRES: `micros` >= 0.
inline Timestamp TimestampAtOrAfter(int64_t micros) {
  assert(micros >= 0);
  return micros <= kFarMicros ? micros * 1000 : kFarTimestamp + (micros - kFarMicros + 999) / 1000;
}

// Returns the time that a timestamp stands for, rounded down, or the nearest that Bigtable has.
inline int64_t MicrosOf(Timestamp timestamp) {
  constexpr int64_t kMostFarMillis = (INT64_MAX - kFarMicros) / 1000;
  if (timestamp <= kFarTimestamp) return std::max<int64_t>(timestamp, 0) / 1000;
  return kFarMicros + std::min(timestamp - kFarTimestamp, kMostFarMillis) * 1000;
}

// The timestamps from `first` up to and including `last`.
struct TimeRange {
  Timestamp first = INT64_MIN;
  Timestamp last = INT64_MAX;

  // Returns those whose MicrosOf() is at least `start` and, unless `end` is 0, below that.
  static TimeRange OfMicros(int64_t start, int64_t end) {
    constexpr int64_t kLastMicros = INT64_MAX / 1000 * 1000;
    if (end < 0 || start > kLastMicros) return {.first = 1, .last = 0};
    return {start > 0 ? TimestampAtOrAfter(start) : INT64_MIN,
            end != 0 && end <= kLastMicros ? TimestampAtOrAfter(end) - 1 : INT64_MAX};
  }

  bool Contains(Timestamp timestamp) const { return first <= timestamp && timestamp <= last; }
};

}  // namespace colonnade::bigtable
