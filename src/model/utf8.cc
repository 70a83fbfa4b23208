#include "model/utf8.h"

#include <fmt/format.h>

#include <boost/locale/utf.hpp>
#include <cstdint>
#include <cstring>

namespace colonnade {

bool IsUtf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  constexpr uint64_t kHighBits = 0x8080808080808080;
  for (uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    if ((word & kHighBits) != 0) break;  // Until here it was ASCII.
  }
  for (const char* at = text.begin(); at != text.end();) {
    if (static_cast<signed char>(*at) >= 0) {
      ++at;
    } else if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, text.end()))) {
      return false;
    }
  }
  return true;
}

// fmt 9 aborts on what is not UTF-8, so it is given only whole characters.
std::string InQuotes(std::string_view bytes) {
  constexpr size_t kMaxCharacterBytes = 4;
  if (IsUtf8(bytes)) return fmt::format("{:?}", bytes);
  std::string text = "\"";
  while (!bytes.empty()) {
    size_t size = 1;
    while (size <= kMaxCharacterBytes && !IsUtf8(bytes.substr(0, size))) ++size;
    if (size > kMaxCharacterBytes) {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
      size = 1;
    } else {
      const std::string quoted = fmt::format("{:?}", bytes.substr(0, size));
      text.append(quoted, 1, quoted.size() - 2);
    }
    bytes.remove_prefix(size);
  }
  return text + '"';
}

}  // namespace colonnade
