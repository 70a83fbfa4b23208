#pragma once

#include <atomic>
#include <chrono>
#include <memory>

#include "engine/cursor.h"
#include "engine/mongodb/client.h"

namespace colonnade::mongo {

// A dropped space is kept for twice as long, so no snapshot sees it go.
inline constexpr std::chrono::minutes kMaxSnapshotAge{30};

// `open` counts the snapshots that live.
std::unique_ptr<SpaceReader> TakeSnapshot(const Client& client, std::atomic<int64_t>& open);

}  // namespace colonnade::mongo
