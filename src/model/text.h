#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace colonnade {

// Returns a user's bytes fit for a message: in double quotes, with control characters escaped,
// and cut short if they are long.
std::string Quoted(std::string_view bytes);

// Reads a whole text as C's strtoll does with base 0: leading blanks, a sign, "0x" for hex and
// "0" for octal, saturating. An empty text is 0. Returns nullopt if anything is left over.
std::optional<int64_t> ParseCInteger(std::string_view text);

}  // namespace colonnade
