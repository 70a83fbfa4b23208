#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <memory>
#include <mutex>

#include "engine/cursor.h"
#include "engine/mongodb/client.h"

namespace colonnade::mongo {

// How long a snapshot may be used. A dropped space is kept for twice as long, so no snapshot sees
// it go.
inline constexpr std::chrono::minutes kMaxSnapshotAge{30};

// Takes snapshots that have every acknowledged commit. It must outlive them. Thread-safe.
//
// A router that has been idle would pick a time before the commits made through others, so the time
// comes from the database's primary shard, which takes part in every commit. It is the time of a
// small write there, because a primary that has been deposed, and does not know it yet, still
// answers a majority read. A linearizable read would prove as much, but it waits for the next
// periodic flush of the journal, which on a set of one member takes 100 ms.
class SnapshotSource {
 public:
  explicit SnapshotSource(const Client& client);

  // Returns a snapshot with every commit that was acknowledged before the call.
  std::unique_ptr<SpaceReader> Take();
  // Returns how many of its snapshots are alive.
  int64_t open_count() const { return open_; }

 private:
  // Returns the reply to a write that started after this call did. One runs at a time, and all who
  // call meanwhile share the next.
  std::shared_future<Document> Tick();

  const Client& client_;
  const Document tick_;  // The statement of the write.
  std::atomic<int64_t> open_ = 0;
  std::mutex mutex_;
  std::shared_future<Document> last_started_;
  std::shared_future<Document> next_;  // Valid while a caller waits to start it.
};

}  // namespace colonnade::mongo
