#pragma once

#include <atomic>
#include <chrono>
#include <memory>

#include "engine/cursor.h"
#include "engine/mongodb/client.h"
#include "engine/mongodb/slots.h"

namespace colonnade::mongo {

// How long a snapshot may be used. A dropped space is kept for twice as long, so no snapshot sees
// it go.
inline constexpr std::chrono::minutes kMaxSnapshotAge{30};

// Takes snapshots that have every acknowledged commit. It must outlive them. Thread-safe.
//
// A router that has been idle would pick a time before the commits made through others, so the time
// is that of a tick (slots.h). That is a write, because a primary that has been deposed, and does
// not know it yet, still answers a majority read.
class SnapshotSource {
 public:
  SnapshotSource(const Client& client, Slots& slots) : client_(client), slots_(slots) {}

  // Returns a snapshot with every commit that was acknowledged before the call. Its reads throw
  // kBadSnapshot once the cluster has forgotten that moment.
  std::unique_ptr<SpaceReader> Take();
  // Returns how many of its snapshots are alive.
  int64_t open_count() const { return open_; }

 private:
  const Client& client_;
  Slots& slots_;
  std::atomic<int64_t> open_ = 0;
};

}  // namespace colonnade::mongo
