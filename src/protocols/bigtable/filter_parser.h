#pragma once

#include <string>

#include "protocols/bigtable/filter_step.h"

namespace colonnade::bigtable {

// Checks all of a serialized RowFilter, and returns its steps. Throws kInvalidArgument, or
// kNotImplemented for a kind of filter that is newer than this program.
StepPtr ParseFilter(const std::string& serialized);

}  // namespace colonnade::bigtable
