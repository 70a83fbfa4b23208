#pragma once

#include <absl/functional/function_ref.h>

#include <stop_token>
#include <string_view>
#include <vector>

#include "api/row_store.h"
#include "table/core.h"

namespace colonnade {

// Implements RowStore::EditRow(). `check` is shown the layout of each attempt before `body` runs.
void EditLockedRow(Core& core, TableState& table, std::string_view row, const std::stop_token& stop,
                   absl::FunctionRef<void(const Layout&)> check,
                   absl::FunctionRef<std::vector<Cell>(LockedRow&)> body);

}  // namespace colonnade
