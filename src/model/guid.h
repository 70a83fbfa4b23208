#pragma once

#include <string>

namespace colonnade {

// Returns a new random UUID as 36 characters, in lower case.
std::string NewGuid();

}  // namespace colonnade
