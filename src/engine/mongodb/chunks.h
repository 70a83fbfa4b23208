#pragma once

#include <vector>

#include "engine/engine.h"
#include "engine/mongodb/client.h"

namespace colonnade::mongo {

// Returns a space's chunks, with their borders moved to those of rows. Chunks split only when they
// move, so large ones are divided further, by a sample.
std::vector<Shard> ShardsOf(const Client& client, const Space& space);

}  // namespace colonnade::mongo
