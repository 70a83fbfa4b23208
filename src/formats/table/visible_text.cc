#include "formats/table/visible_text.h"

#include <fmt/core.h>

#include <clocale>
#include <cwchar>

namespace colonnade::formats {
namespace {

bool ChangesDirection(wchar_t c) {
  return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

// Takes one character, or one byte that starts none.
VisibleText TakeCharacter(std::string_view& bytes) {
  wchar_t c = 0;
  std::mbstate_t state = {};
  const size_t size = std::mbrtowc(&c, bytes.data(), bytes.size(), &state);
  const int width = size <= bytes.size() && c != 0 && !ChangesDirection(c) ? wcwidth(c) : -1;
  const std::string_view taken = bytes.substr(0, width < 0 ? 1 : size);
  bytes.remove_prefix(taken.size());
  if (width >= 0) return {std::string(taken), static_cast<size_t>(width)};
  std::string escape = fmt::format("\\x{:02x}", static_cast<uint8_t>(taken[0]));
  if (taken == "\n") escape = "\\n";
  if (taken == "\t") escape = "\\t";
  return {escape, escape.size()};
}

}  // namespace

VisibleText VisibleText::Of(std::string_view bytes, size_t max_width, std::string_view kept) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  VisibleText shown;
  size_t cut_size = 0;  // The most that leaves room for the ellipsis.
  size_t cut_width = 0;
  while (!bytes.empty() && shown.width <= max_width) {
    if (kept.find(bytes.front()) != std::string_view::npos) {
      shown.text += bytes.front();
      bytes.remove_prefix(1);
      continue;
    }
    const VisibleText next = TakeCharacter(bytes);
    shown.text += next.text;
    shown.width += next.width;
    if (shown.width < max_width) {
      cut_size = shown.text.size();
      cut_width = shown.width;
    }
  }
  uselocale(previous);
  return shown.width <= max_width
             ? shown
             : VisibleText{shown.text.substr(0, cut_size) + "…", cut_width + 1};
}

}  // namespace colonnade::formats
