#pragma once

#include <memory>

#include "engine/cursor.h"

namespace colonnade {

// Returns a reader that shows what the snapshot does, and keeps the last few small rows that were
// read. A transaction looks at a row several times to write it, mostly just after it has read it.
std::unique_ptr<SpaceReader> KeepingRecentRows(std::unique_ptr<SpaceReader> snapshot);

}  // namespace colonnade
