#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace colonnade::sql {

// Returns the places in `names` of those that are `wanted`: the exact ones, or else those that
// differ from it only in the case of their letters.
std::vector<size_t> Matching(std::span<const std::string> names, std::string_view wanted);

// Returns ` (did you mean "NAME"?)` for the name that is nearest to `wanted`, or nothing if none is
// near.
std::string Suggestion(std::span<const std::string> names, std::string_view wanted);

}  // namespace colonnade::sql
