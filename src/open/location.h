#pragma once

#include <string>

namespace colonnade {

// Throws kInvalidArgument, showing the right form, for a location that reads as something other
// than a directory: an address, a URI, ":memory:" or a "~" that no shell has expanded. Opening it
// would make a directory of that name, and put the data where nobody looks for it. Such a name
// passes if the directory exists, or if it is written as ./NAME.
void CheckDirectoryLocation(const std::string& location);

}  // namespace colonnade
