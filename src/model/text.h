#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace colonnade {

// What some editors put at the start of a UTF-8 file.
inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Returns a user's bytes fit for a message: in double quotes, with control characters escaped,
// and cut short if they are long.
std::string Quoted(std::string_view bytes);

// Returns a database's location fit for a message or a log: a URI loses its password and its
// options.
std::string WithoutSecrets(std::string_view location);

std::string LocalHostName();

// Reads a whole text as C's strtoll does with base 0: leading blanks, a sign, "0x" for hex and
// "0" for octal, saturating. An empty text is 0. Returns nullopt if anything is left over.
std::optional<int64_t> ParseCInteger(std::string_view text);

// Reads a whole text as a decimal integer, if it is one and fits.
std::optional<int64_t> ParseInteger(std::string_view text);

// These three know only ASCII, whatever the locale.
std::string_view Trimmed(std::string_view text);
bool EqualsIgnoringCase(std::string_view a, std::string_view b);
// A letter, and then letters, digits and underscores.
bool IsWord(std::string_view text);

// Removes the decimal digits at the start, and returns them.
inline std::string_view ConsumeDigits(std::string_view& text) {
  size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  text.remove_prefix(count);
  return {text.data() - count, count};
}

// Removes the prefix if it is there, and returns whether it was.
inline bool ConsumePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace colonnade
