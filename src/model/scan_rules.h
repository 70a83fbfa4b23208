#pragma once

#include "colonnade/scan_spec.h"

namespace colonnade {

// Refuses what is wrong with a specification whatever the table and the bounds: both kinds of
// interval, both offsets, a negative number, markers in reverse (kBadScanSpec), or more than
// kMaxPredicates (kFailedExpectation).
void CheckScanShape(const ScanSpec& spec);

}  // namespace colonnade
