#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "table/cells/cell_codec.h"

// A *pack* holds the small cells of one row and one access group under a single key
// (docs/format.md). A cell that is stored under its own key overrides the packed one, so an update
// need not read the pack.
//
//   key:    part(row) 00
//   value:  i64(base), and for each cell, by ascending family:
//           family-id varint(timestamp - base) varint(size) bytes
namespace colonnade {

// A larger value is never packed, so that reading one column seldom reads much of the others.
inline constexpr size_t kMaxPackedValueBytes = 1024;
inline constexpr size_t kMaxPackBytes = 4096;

// The only version of a family's column without a qualifier. Its revision is its timestamp.
struct PackedCell {
  uint8_t family = 0;
  Timestamp timestamp = 0;
  std::string_view value = {};
};

// Returns the space with its keys as they are stored, and so with its packs as entries.
inline Space AsStored(Space space) {
  space.has_packs = false;
  return space;
}

// No family has the id 0, so a pack comes before the cells of its row.
inline std::string PackKey(std::string_view row_part) { return FamilyKey(row_part, 0); }
inline bool IsPackKey(std::string_view key) { return FamilyIdOf(key) == 0; }

// Returns whether a cell's key is of the kind that a pack can stand for.
inline bool IsUnqualifiedKey(std::string_view key) {
  return key.size() == PartSize(key) + 2 && key.back() == kPartEnd;
}

// Replaces `value` with what the cell's own key would hold.
inline void AssignAsStored(const PackedCell& cell, std::string& value) {
  value.assign(1, '\0');
  AppendInt64(value, cell.timestamp);
  value += cell.value;
}

// Reads the cells of a pack, whose bytes they view. Throws kCorruption.
class PackReader {
 public:
  explicit PackReader(std::string_view pack) : rest_(pack), base_(ConsumeInt64(rest_)) {}

  bool done() const { return rest_.empty(); }
  // REQUIRES: !done().
  PackedCell Next() {
    const uint8_t family = ConsumeByte(rest_);
    uint64_t delay = 0;
    uint64_t size = 0;
    // Mostly both varints are single bytes, which need not be read one after the other.
    if (rest_.size() >= 2 && ((rest_[0] | rest_[1]) & 0x80) == 0) {
      delay = static_cast<uint8_t>(rest_[0]);
      size = static_cast<uint8_t>(rest_[1]);
      rest_.remove_prefix(2);
    } else {
      delay = ConsumeVarint();
      size = ConsumeVarint();
    }
    const auto timestamp = static_cast<Timestamp>(static_cast<uint64_t>(base_) + delay);
    return {family, timestamp, ConsumeBytes(rest_, size)};
  }

 private:
  uint64_t ConsumeVarint() {
    uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint8_t byte = ConsumeByte(rest_);
      number |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return number;
    }
    ThrowTruncatedEncoding();
  }

  std::string_view rest_;
  const Timestamp base_;
};

// Gathers the cells of a pack.
class PackBuilder {
 public:
  // Returns whether a pack that has room could hold this version of the family's unqualified
  // column.
  static bool Suits(const FamilyLayout& family, const StoredVersion& version) {
    return family.timestamp_in_value && !family.is_counter &&
           version.revision == version.timestamp && version.value.size() <= kMaxPackedValueBytes;
  }

  // Adds a cell, whose value must last until the next Store(). Returns false if there is no room
  // for it. REQUIRES: its family is above those of the others.
  bool Add(const PackedCell& cell);
  bool empty() const { return cells_.empty(); }
  // Makes the cells the row's pack, and starts afresh. REQUIRES: !empty().
  void Store(SpaceWriter& out, const Space& space, std::string_view row_part);

 private:
  std::vector<PackedCell> cells_;
  size_t value_bytes_ = 0;
  std::string encoded_;  // Kept for its capacity.
};

}  // namespace colonnade
