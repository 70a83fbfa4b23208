#pragma once

#include <stop_token>

#include "colonnade/index.h"
#include "table/cells/table_view.h"

namespace colonnade {

// Implements Table::VerifyIndexes(): reports the entries that are missing or surplus. An index that
// is still being built is left out.
IndexReport VerifyIndexes(const TableView& view, const std::stop_token& stop);

}  // namespace colonnade
