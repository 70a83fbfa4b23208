#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "colonnade/cell.h"
#include "engine/space.h"

namespace colonnade {

// Which part of a cell a FamilyIndex finds it by. The numbers are stored, and never change.
enum class FamilyIndexKind : uint8_t { kValue = 1, kQualifier = 2 };

// A value or qualifier index of one family. Each stored version has an entry with an empty value:
//
//   part(value or qualifier) part(row) part(qualifier) timestamp
//
// An entry stays until its version is erased, which may be after it has died, and only the
// first kMaxIndexedBytes are indexed. So an entry only names a candidate, and the table has the
// last word.
struct FamilyIndex {
  static constexpr size_t kMaxIndexedBytes = 256;

  int32_t family = 0;
  FamilyIndexKind kind = FamilyIndexKind::kValue;
  Space space = {};
  // Writers keep the index up from the start; readers use it once the older cells are in.
  bool ready = false;

  // Returns the key of a version's entry.
  std::string EntryKey(const CellView& cell) const;

  bool operator==(const FamilyIndex&) const = default;
};

}  // namespace colonnade
