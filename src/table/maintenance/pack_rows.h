#pragma once

#include <memory>
#include <stop_token>

#include "table/core.h"

namespace colonnade {

// Moves the cells that could be in their row's pack into it, while writes go on. No answer changes.
// Its commits are deferred.
void PackRows(const std::shared_ptr<Core>& core, TableState& table, const std::stop_token& stop);

}  // namespace colonnade
