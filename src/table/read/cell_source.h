#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/cell.h"
#include "engine/key_range.h"
#include "table/catalog/layout.h"

namespace colonnade {

// Walks a table in the order of a scan, starting at its first entry. It also stops at what it
// rejects, so that whoever drives it can bound the work and notice a kill. Not thread-safe.
class CellSource {
 public:
  struct Entry {
    // Null for a row's marker, and for what is left of a dropped family.
    const FamilyLayout* family = nullptr;
    std::string_view column_key = {};
    bool visible = false;
    // Of an entry that is not visible, only the timestamp is set.
    CellView cell = {};
  };

  virtual ~CellSource() = default;

  // Returns the current entry, which lasts until the next move, or null at the end.
  const Entry* entry() const { return entry_; }

  // Goes to the next entry. REQUIRES: entry() is not null.
  virtual void Next() = 0;
  // Goes to the first entry beyond a boundary between columns, unless it is there already.
  // REQUIRES: entry() is not null.
  virtual void SkipTo(std::string_view boundary) = 0;

 protected:
  void SetEntry(const Entry* entry) { entry_ = entry; }

 private:
  const Entry* entry_ = nullptr;
};

using CellSourcePtr = std::unique_ptr<CellSource>;

// Returns the boundary at which a scan enters the keys with this prefix: a row, a family or a
// column.
inline std::string BoundaryInto(std::string_view prefix, bool reverse) {
  return reverse ? KeyRange::Prefix(prefix).end : std::string(prefix);
}
// Returns the boundary at which a scan leaves the keys with this prefix.
inline std::string BoundaryOutOf(std::string_view prefix, bool reverse) {
  return BoundaryInto(prefix, !reverse);
}

// Returns the entries of all sources, in the order of their columns. Where several sources have a
// column, the earlier source comes first.
CellSourcePtr Merge(std::vector<CellSourcePtr> sources, bool reverse);

}  // namespace colonnade
