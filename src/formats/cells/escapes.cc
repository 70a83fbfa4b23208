#include "formats/cells/escapes.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>

namespace colonnade::formats {
namespace {

constexpr std::string_view kLetters = "n0\\t";
constexpr std::string_view kBytes("\n\0\\\t", kLetters.size());

// Whether the separator is escaped as a backslash and itself.
bool EscapesItself(char separator, hql::Dialect dialect) {
  return dialect == hql::Dialect::kSql && separator != '\t' && separator != '\0' &&
         IsSafeSeparator(separator);
}

// Returns what a backslash and `next` stand for, if they are an escape.
std::optional<char> Unescaped(char next, char separator, hql::Dialect dialect) {
  if (next == separator && EscapesItself(separator, dialect)) return separator;
  const size_t letter = kLetters.find(next);
  if (letter == std::string_view::npos || (next == 't' && separator != '\t')) return std::nullopt;
  return kBytes[letter];
}

}  // namespace

bool IsSafeSeparator(char separator) {
  return !absl::ascii_isalnum(separator) && separator != '\\' && separator != '\r' &&
         separator != '\n';
}

void AppendEscapedField(std::string& out, std::string_view bytes, char separator,
                        hql::Dialect dialect) {
  const bool escapes_separator = separator == '\t' || EscapesItself(separator, dialect);
  const auto needs_escape = [also = escapes_separator ? separator : '\n'](char c) {
    return c == '\n' || c == '\0' || c == '\\' || c == also;
  };
  for (;;) {
    const size_t plain = std::ranges::find_if(bytes, needs_escape) - bytes.begin();
    out.append(bytes, 0, plain);
    if (plain == bytes.size()) return;
    const size_t letter = kBytes.find(bytes[plain]);
    out += '\\';
    out += letter == std::string_view::npos ? separator : kLetters[letter];
    bytes.remove_prefix(plain + 1);
  }
}

size_t FindFieldEnd(std::string_view text, char separator, hql::Dialect dialect) {
  if (!EscapesItself(separator, dialect)) return text.find(separator);
  for (size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == separator) return at;
  }
  return std::string_view::npos;
}

std::string_view UnescapeField(std::string_view text, char separator, hql::Dialect dialect,
                               std::string& scratch) {
  size_t backslash = text.find('\\');
  if (backslash == std::string_view::npos) return text;
  scratch.clear();
  for (; backslash < text.size() - 1 && !text.empty(); backslash = text.find('\\')) {
    const std::optional<char> byte = Unescaped(text[backslash + 1], separator, dialect);
    scratch.append(text, 0, backslash) += byte.value_or('\\');
    text.remove_prefix(backslash + (byte ? 2 : 1));
  }
  return scratch.append(text);
}

}  // namespace colonnade::formats
