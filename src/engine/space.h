#pragma once

#include <cstdint>

namespace colonnade {

// The codec of a space's blocks. The numbers are stored, and never change.
enum class Compression : uint8_t { kNone = 0, kLz4 = 1, kSnappy = 2, kZlib = 3, kZstd = 4 };
// What a space's bloom filters hold. The numbers are stored, and never change.
enum class BloomFilter : uint8_t { kNone = 0, kRows = 1, kRowsAndKeys = 2 };

// Hints for storing a space. An engine ignores those that mean nothing to it.
struct SpaceOptions {
  static constexpr uint8_t kMinBlockBits = 10;
  static constexpr uint8_t kMaxBlockBits = 20;

  Compression compression = Compression::kLz4;
  uint8_t block_bits = 14;  // A block has 2^block_bits bytes.
  BloomFilter bloom_filter = BloomFilter::kRows;
  bool in_memory = false;

  bool operator==(const SpaceOptions&) const = default;
};

// An ordered map from bytes to bytes. Every key starts with a part (model/ordered_bytes.h), its
// *row*, by which engines filter and split. The catalog hands out the ids and never reuses one,
// and a space keeps its options for life.
struct Space {
  uint32_t id = 0;
  SpaceOptions options = {};
  // Whether the table layer may keep packs in it (table/packs/pack.h). An engine ignores this.
  bool has_packs = false;

  bool operator==(const Space& other) const { return id == other.id && options == other.options; }
};

// The engine's own space, which exists from the start.
inline constexpr Space kEngineSpace{0};
// The catalog's space, which exists from the start.
inline constexpr Space kCatalogSpace{1};
// The least id that the catalog may give to a space.
inline constexpr uint32_t kFirstFreeSpaceId = 2;

}  // namespace colonnade
