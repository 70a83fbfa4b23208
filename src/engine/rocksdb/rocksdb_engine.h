#pragma once

#include <memory>
#include <string>

#include "colonnade/options.h"
#include "engine/engine.h"

namespace colonnade {

// Opens the embedded engine in a directory, which is created if need be. Throws kInUse,
// kNotADatabase or kNewerFormat without changing anything.
// REQUIRES: `options` has its memory size, and its clock if timestamps or Usage() are asked for.
std::unique_ptr<Engine> OpenRocksDbEngine(const std::string& directory, const Options& options);

}  // namespace colonnade
