#pragma once

#include <string>
#include <string_view>

namespace colonnade {

bool IsUtf8(std::string_view text);

// Returns any bytes as printable UTF-8 in double quotes. Quotes, backslashes and control characters
// are escaped, and a byte that is part of no character is written as \xNN.
std::string InQuotes(std::string_view bytes);

}  // namespace colonnade
