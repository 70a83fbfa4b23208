#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "engine/key_range.h"
#include "engine/space.h"
#include "model/ordered_bytes.h"

namespace colonnade::rocks {

// A key in RocksDB is its space's id in this many bytes, most significant first, and then the key.
inline constexpr size_t kSpacePrefixBytes = 4;

// Writes the kSpacePrefixBytes with which the stored keys of a space start.
void WriteSpacePrefix(uint32_t space_id, char* out);
// Returns the id of the space that a stored key is in. REQUIRES: the key has a space's prefix.
uint32_t SpaceIdOf(std::string_view stored_key);
// Returns the key under which RocksDB stores a key of a space.
std::string StoredKey(const Space& space, std::string_view key);
// Returns the stored keys of a range of a space. The result always has an end.
KeyRange StoredRange(const Space& space, const KeyRange& range = {});

// Returns a stored key up to the end of its row, or nothing if it has no whole row.
inline std::string_view StoredRowOf(std::string_view stored_key) {
  return stored_key.substr(0, stored_key.find(kPartEnd, kSpacePrefixBytes) + 1);
}

}  // namespace colonnade::rocks
