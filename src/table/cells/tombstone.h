#pragma once

#include <string>
#include <string_view>

#include "colonnade/cell.h"
#include "engine/key_range.h"
#include "table/catalog/layout.h"

// A delete erases what it covers, and leaves a tombstone in a space of its own, to hide back-dated
// inserts that come later. Ordinary reads never look there.
//
//   key:    part(row) family-id part(qualifier) kind timestamp
//   value:  revision
//
// A row's tombstone has the family id 0, and a row's or a family's the empty qualifier, so keys
// sort as `return_deletes` returns them. Timestamps are in the family's order.
namespace colonnade {

// The keys of all tombstones. Those of the empty row, which no cell has, are pending erases.
inline KeyRange AllTombstones() { return {.begin = "\x01"}; }

// The row, family or column that a delete names.
struct DeleteTarget {
  CellKind kind = CellKind::kDeleteRow;
  std::string_view row_part = {};
  const FamilyLayout* family = nullptr;  // Ignored for a row.
  std::string_view qualifier = {};       // Ignored for a row or a family.

  // The prefix of the keys of its cells.
  std::string CellPrefix() const;
  // The prefix of the keys of its tombstones.
  std::string TombstonePrefix() const;
  // Returns the key of its tombstone with this timestamp.
  std::string TombstoneKey(Timestamp timestamp) const;
  // The keys of those of its tombstones that cover the timestamp.
  KeyRange TombstonesCovering(Timestamp timestamp) const;
};

std::string EncodeTombstoneValue(Timestamp revision);

struct Tombstone {
  CellKind kind = CellKind::kDeleteRow;
  const FamilyLayout* family = nullptr;  // Null for a row, and if the family has been dropped.
  std::string_view column_key = {};      // The key up to its kind.
  Timestamp timestamp = 0;
  Timestamp revision = 0;

  static Tombstone Decode(const Layout& layout, std::string_view key, std::string_view value);

  // Returns whether it still hides inserts, which it does until ten days after both its arrival and
  // its timestamp.
  bool Acts(Timestamp now) const;
};

}  // namespace colonnade
