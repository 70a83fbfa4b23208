#pragma once

#include <memory>
#include <span>
#include <stop_token>
#include <string_view>

#include "table/core.h"

namespace colonnade {

// Moves the cells that could be in their row's pack into it, while writes go on. No answer changes.
// Its commits are deferred.
void PackTable(const std::shared_ptr<Core>& core, TableState& table, const std::stop_token& stop);

// Does so for some rows, in one commit, if the table may have packs. REQUIRES: the rows ascend.
void PackRows(Core& core, TableState& table, std::span<const std::string_view> rows);

}  // namespace colonnade
