#include "engine/rocksdb/stored_keys.h"

#include <cassert>
#include <cstring>

namespace colonnade::rocks {

void WriteSpacePrefix(uint32_t space_id, char* out) {
  space_id = __builtin_bswap32(space_id);
  std::memcpy(out, &space_id, kSpacePrefixBytes);
}

uint32_t SpaceIdOf(std::string_view stored_key) {
  assert(stored_key.size() >= kSpacePrefixBytes);
  uint32_t space_id = 0;
  std::memcpy(&space_id, stored_key.data(), kSpacePrefixBytes);
  return __builtin_bswap32(space_id);
}

std::string StoredKey(const Space& space, std::string_view key) {
  std::string stored(kSpacePrefixBytes + key.size(), '\0');
  WriteSpacePrefix(space.id, stored.data());
  key.copy(stored.data() + kSpacePrefixBytes, key.size());
  return stored;
}

KeyRange StoredRange(const Space& space, const KeyRange& range) {
  return {StoredKey(space, range.begin),
          range.end.empty() ? StoredKey({space.id + 1}, {}) : StoredKey(space, range.end)};
}

}  // namespace colonnade::rocks
