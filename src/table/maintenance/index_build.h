#pragma once

#include <stop_token>

#include "table/cells/table_view.h"
#include "table/core.h"

// Writers keep a new index up from the moment that it is in the layout. A build adds the entries of
// what was stored before, so it must start after that moment. Its commits are
// deferred: the caller makes them durable.
namespace colonnade {

// Fills the value and qualifier indexes that are not ready.
// REQUIRES: the caller has a MaintenanceLock on the table.
void FillFamilyIndexes(Core& core, TableState& table, const Layout& layout,
                       const std::stop_token& stop);
// Fills the declared indexes of the layout that are not ready.
// REQUIRES: the caller has a MaintenanceLock on the table.
void FillDeclaredIndexes(Core& core, TableState& table, const Layout& layout,
                         const std::stop_token& stop);

// Fills the declared indexes of `layout` that are not ready, before that becomes the table's.
// Throws kConstraintViolation if a unique one then has a value twice. REQUIRES: the caller holds
// the table's fence exclusively.
void FillUniqueIndexes(Core& core, TableState& table, const Layout& layout,
                       const std::stop_token& stop);

}  // namespace colonnade
