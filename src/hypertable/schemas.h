#pragma once

#include "colonnade/schema.h"

namespace colonnade::hypertable {

// Returns `schema`, which was read from Hypertable's struct or XML to replace `current`, with all
// that those have no place for as it is now. Families are matched by id.
Schema WithExtrasOf(const Schema& current, Schema schema);

// Throws kTooManyFamilies if an altered schema is past Hypertable's limit, which counts the dropped
// families too.
void CheckFamilyCount(const Schema& schema);

}  // namespace colonnade::hypertable
