#pragma once

#include "hql/syntax.h"

namespace colonnade::hql {

// Returns the scan that a SELECT or a DUMP TABLE asks for. Throws kHqlParseError or kBadScanSpec
// for a WHERE clause that no scan expresses.
ScanSpec ScanOf(const Select& select, const Table& table);

}  // namespace colonnade::hql
