#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>

#include "engine/cursor.h"
#include "engine/mongodb/client.h"

namespace colonnade::mongo {

// The most that a key and its value may have together, so that their document stays within 16 MiB.
inline constexpr size_t kMaxEntryBytes = size_t{15} << 20;
// A dropped space is kept for twice as long, so no snapshot sees it go.
inline constexpr std::chrono::minutes kMaxSnapshotAge{30};

Document FilterOf(const KeyRange& range);

// Runs a command of one snapshot or transaction.
using RunRead = std::function<Document(Document command)>;

// Each batch is a find of its own, so there is nothing to close, and any router can go on.
std::unique_ptr<Cursor> NewFindCursor(RunRead run, const Space& space, const KeyRange& range, bool reverse);
std::optional<std::string> FindValue(const RunRead& run, const Space& space, std::string_view key);

// `open` counts the snapshots that live.
std::unique_ptr<SpaceReader> TakeSnapshot(const Client& client, std::atomic<int64_t>& open);

}  // namespace colonnade::mongo
