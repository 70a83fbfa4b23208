#pragma once

#include <memory>
#include <string>

#include "colonnade/options.h"
#include "engine/engine.h"

namespace colonnade {

// Opens the engine in the database that a MongoDB URI names, which is set up if it is empty. Throws
// kUnavailable, kNotPermitted, kNotADatabase or kNewerFormat without changing anything.
// REQUIRES: `options` has its clock.
std::unique_ptr<Engine> OpenMongoDbEngine(const std::string& uri, const Options& options);

}  // namespace colonnade
