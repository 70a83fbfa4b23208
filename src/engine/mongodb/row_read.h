#pragma once

#include <memory>

#include "engine/engine.h"
#include "engine/mongodb/routing.h"
#include "engine/mongodb/slots.h"

namespace colonnade::mongo {

// Implements Engine::ReadRow() with one command.
std::unique_ptr<SpaceReader> ReadRow(const Client& client, Routing& routing, Slots& slots,
                                     const RowRequest& request);

}  // namespace colonnade::mongo
