#pragma once

#include "colonnade/schema.h"
#include "engine/space.h"

namespace colonnade {

// Returns what a group's options ask of the engine. Throws kSchemaParseError for a compressor, a
// bloom filter or a flag that Hypertable does not know, and kBadValue for a negative block size.
SpaceOptions SpaceOptionsFor(const GroupOptions& options);

}  // namespace colonnade
