#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace colonnade {

// Returns the 8 bytes of a key from `offset` on, padded with zeros, as a number that sorts as they
// do.
inline uint64_t HeadAt(std::string_view key, size_t offset) {
  uint64_t head = 0;
  if (offset + sizeof head <= key.size()) {
    std::memcpy(&head, key.data() + offset, sizeof head);
  } else if (offset < key.size()) {
    std::memcpy(&head, key.data() + offset, key.size() - offset);
  }
  return __builtin_bswap64(head);
}

}  // namespace colonnade
