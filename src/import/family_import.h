#pragma once

#include <memory>

#include "import/source.h"

namespace colonnade::import {

// Puts the records in a table of families, in two passes. If `table` is null, it creates one.
hql::Progress ImportFamilies(Database& database, std::shared_ptr<Table> table, Source& source);

}  // namespace colonnade::import
