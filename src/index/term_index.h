#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "colonnade/cell.h"
#include "engine/space.h"

namespace colonnade {

// The numbers are stored, and never change.
enum class TermKind : uint8_t { kValue = 1, kQualifier = 2 };

// A value or qualifier index of one family. Each stored version has an entry with an empty value:
//
//   part(term) part(row) part(qualifier) timestamp
//
// An entry stays until its version is erased, which may be after it has died, and a long term is
// cut. So an entry only names a candidate, and the table has the last word.
struct TermIndex {
  static constexpr size_t kMaxTermBytes = 256;

  int32_t family = 0;
  TermKind kind = TermKind::kValue;
  Space space = {};
  // Writers keep the index up from the start; readers use it once the older cells are in.
  bool ready = false;

  std::string EntryKey(const CellView& cell) const;

  bool operator==(const TermIndex&) const = default;
};

}  // namespace colonnade
