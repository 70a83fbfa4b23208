#pragma once

#include <stop_token>

#include "colonnade/index.h"
#include "table/core.h"

namespace colonnade {

// Implements Table::VerifyIndexes(): reports the entries that are missing or surplus. An index that
// is still being built is left out. Throws kSchemaGenerationMismatch if it needs a second snapshot,
// and the table has been altered by then.
IndexReport VerifyIndexes(const std::shared_ptr<Core>& core, TableState& table,
                          const std::stop_token& stop);

}  // namespace colonnade
