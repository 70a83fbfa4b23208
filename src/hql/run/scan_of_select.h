#pragma once

#include "hql/syntax.h"

namespace colonnade::hql {

// Narrows a range of time by a test of kind kTimes.
void AddTimes(const Test& times, std::optional<Timestamp>& start, std::optional<Timestamp>& end);

// Whether the statement keeps to Hypertable's grammar.
bool IsScan(const Select& select);

// Returns the scan that such a SELECT or DUMP TABLE asks for. Throws kHqlParseError or kBadScanSpec
// for a WHERE clause that no scan expresses.
ScanSpec ScanOf(const Select& select, const Table& table);

}  // namespace colonnade::hql
