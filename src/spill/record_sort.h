#pragma once

#include <span>
#include <stop_token>

#include "spill/record.h"

namespace colonnade {

// Sorts records by key, with 48 bytes of memory for each. Throws kCancelled once it is stopped.
void SortRecords(std::span<Record> records, const std::stop_token& stop);

}  // namespace colonnade
