#include "engine/mongodb/keys.h"

namespace colonnade::mongo {

std::string IdOf(std::string_view key) {
  std::string id;
  id.reserve(key.size() + key.size() / 7 + 1);
  uint32_t bits = 0;
  int count = 0;
  for (const char byte : key) {
    bits = bits << 8 | static_cast<uint8_t>(byte);
    for (count += 8; count >= 7; count -= 7) id += static_cast<char>(bits >> (count - 7) & 0x7f);
  }
  if (count != 0) id += static_cast<char>(bits << (7 - count) & 0x7f);
  return id;
}

void KeyOf(std::string_view id, std::string& key) {
  key.clear();
  uint32_t bits = 0;
  int count = 0;
  for (const char character : id) {
    bits = bits << 7 | (character & 0x7f);
    count += 7;
    if (count < 8) continue;
    count -= 8;
    key += static_cast<char>(bits >> count);
  }
}

}  // namespace colonnade::mongo
