#pragma once

#include <charconv>
#include <string_view>
#include <system_error>

#include "model/text.h"

// The steps that the parsers of numbers share.
namespace colonnade {

// Removes a sign, and returns whether it was a minus.
inline bool ConsumeSign(std::string_view& text) {
  return !ConsumePrefix(text, "+") && ConsumePrefix(text, "-");
}

// Sets `number` as std::from_chars() does, and returns whether that has taken all of the text.
template <class Value>
bool ParsePlainNumber(std::string_view text, Value& number) {
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  return failure == std::errc() && end == text.end();
}

}  // namespace colonnade
