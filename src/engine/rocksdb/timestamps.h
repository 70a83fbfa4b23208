#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string_view>

#include "colonnade/cell.h"
#include "engine/rocksdb/store.h"

namespace colonnade::rocks {

// Draws timestamps that never go back, whatever the clock does and across crashes, and bounds the
// timestamps of each table, so that an insert above the bound need read nothing. Thread-safe.
class Timestamps {
 public:
  Timestamps(const Store& store, std::function<Timestamp()> clock);
  Timestamps(const Timestamps&) = delete;
  Timestamps& operator=(const Timestamps&) = delete;
  ~Timestamps();

  // Returns the first of `count` consecutive timestamps.
  Timestamp Draw(size_t count);

  // Returns a timestamp that none drawn so far, and none that the table has stored, is above.
  Timestamp Bound(uint32_t table);
  // To be called before the table stores a timestamp that was not drawn.
  void Cover(uint32_t table, Timestamp timestamp);

 private:
  rocksdb::Status Persist(std::string_view key, Timestamp timestamp) const;

  const Store& store_;
  const std::function<Timestamp()> clock_;
  std::mutex mutex_;
  Timestamp last_drawn_ = kAutoTimestamp;
  Timestamp reserved_ = kAutoTimestamp;  // What a restart would take for `last_drawn_`.
  std::map<uint32_t, Timestamp> marks_;  // Of the tables that were given future timestamps.
};

}  // namespace colonnade::rocks
