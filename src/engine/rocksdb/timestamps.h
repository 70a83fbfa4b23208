#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "colonnade/cell.h"
#include "engine/rocksdb/store.h"

namespace colonnade::rocks {

// Draws timestamps, and bounds those of each table, so that an insert above the bound need read
// nothing. Thread-safe.
//
// Timestamps rise, across crashes and small steps of the clock. If the clock is set back further,
// they follow it, or one wrong moment would date all later writes ahead. Until the clock has caught
// up there are then two rising sequences: the clock's, and the old one, which goes on for the rows
// that have its timestamps.
class Timestamps {
 public:
  // What Draw() returns.
  struct Drawn {
    Timestamp first = 0;
    bool is_behind = false;  // Timestamps that were drawn earlier may be above it.
  };

  // Reads the bounds that the store has. `store` must outlive this object.
  Timestamps(const Store& store, std::function<Timestamp()> clock);
  Timestamps(const Timestamps&) = delete;
  Timestamps& operator=(const Timestamps&) = delete;
  ~Timestamps();

  // Returns the first of `count` consecutive timestamps that follow the clock.
  Drawn Draw(size_t count);
  // Returns the first of `count` consecutive timestamps that are above all that were drawn before.
  Timestamp DrawHighest(size_t count);

  // Returns the timestamp that DrawHighest() would start at, or the clock's time if that is later.
  Timestamp Estimate();
  // Returns a timestamp that none drawn so far, and none that the table has stored, is above.
  Timestamp Bound(uint32_t table);
  // Raises Bound() to a timestamp that was not drawn, durably. It must be called before the table
  // stores that timestamp.
  void Cover(uint32_t table, Timestamp timestamp);

  // Returns a warning while the clock is far behind the timestamps that it has given, and otherwise
  // nothing.
  std::string Warning();

 private:
  // Draws from the old sequence, starting at `least` or above. REQUIRES: `mutex_` is held.
  Timestamp DrawHighestFrom(Timestamp least, size_t count);
  // Stores a bound under a key of the engine's space, durably.
  rocksdb::Status Persist(std::string_view key, Timestamp timestamp) const;

  const Store& store_;
  const std::function<Timestamp()> clock_;
  std::mutex mutex_;
  Timestamp highest_ = kAutoTimestamp;
  Timestamp reserved_ = kAutoTimestamp;  // What a restart would take for `highest_`.
  // The last of the clock's own sequence, or kAutoTimestamp while the clock is not behind.
  Timestamp last_behind_ = kAutoTimestamp;
  std::map<uint32_t, Timestamp> marks_;  // Of the tables that were given future timestamps.
};

}  // namespace colonnade::rocks
