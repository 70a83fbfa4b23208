#pragma once

#include <memory>

#include "colonnade/database.h"
#include "engine/engine.h"

namespace colonnade {

// Returns the database that an engine holds, and starts one in an empty engine.
// REQUIRES: `options` has its memory size and its clock.
std::shared_ptr<Database> OpenLocalDatabase(std::unique_ptr<Engine> engine, const Options& options);

}  // namespace colonnade
