#include "hql/formats/escapes.h"

#include <algorithm>

namespace colonnade::hql {
namespace {

constexpr std::string_view kLetters = "n0\\t";
constexpr std::string_view kBytes("\n\0\\\t", kLetters.size());

}  // namespace

void AppendEscapedField(std::string& out, std::string_view bytes, char separator) {
  const auto needs_escape = [tab = separator == '\t' ? '\t' : '\n'](char c) {
    return c == '\n' || c == '\0' || c == '\\' || c == tab;
  };
  for (;;) {
    const size_t plain = std::ranges::find_if(bytes, needs_escape) - bytes.begin();
    out.append(bytes, 0, plain);
    if (plain == bytes.size()) return;
    out += '\\';
    out += kLetters[kBytes.find(bytes[plain])];
    bytes.remove_prefix(plain + 1);
  }
}

std::string_view UnescapeField(std::string_view text, char separator, std::string& scratch) {
  size_t backslash = text.find('\\');
  if (backslash == std::string_view::npos) return text;
  const std::string_view letters = separator == '\t' ? kLetters : kLetters.substr(0, 3);
  scratch.clear();
  for (; backslash < text.size() - 1 && !text.empty(); backslash = text.find('\\')) {
    const size_t escape = letters.find(text[backslash + 1]);
    const bool is_escape = escape != std::string_view::npos;
    scratch.append(text, 0, backslash) += is_escape ? kBytes[escape] : '\\';
    text.remove_prefix(backslash + (is_escape ? 2 : 1));
  }
  return scratch.append(text);
}

}  // namespace colonnade::hql
