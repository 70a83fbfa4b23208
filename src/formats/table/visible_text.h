#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace colonnade::formats {

// Text that a terminal shows and does not act on: a control character, a change of writing
// direction or a byte that is no UTF-8 is spelled as an escape, such as \n or \x1b.
struct VisibleText {
  std::string text = {};
  size_t width = 0;  // How many of a terminal's columns the text takes.

  // Makes the bytes visible. What is wider than `max_width` is cut, and ends in "…". The bytes of
  // `kept` stay as they are.
  static VisibleText Of(std::string_view bytes, size_t max_width = SIZE_MAX,
                        std::string_view kept = {});
};

}  // namespace colonnade::formats
