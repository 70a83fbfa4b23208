#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "table/cells/table_view.h"
#include "table/packs/pack.h"
#include "table/write/constraints.h"
#include "table/write/row_editor.h"

namespace colonnade {

// Writes rows of a typed table that are known to be new, each as a pack. Nothing of such a row has
// to be read.
class NewRows {
 public:
  // The arguments must outlive this object. Without `unique`, the caller checks the unique indexes.
  NewRows(SpaceWriter& out, const Layout& layout, UniqueCheck* unique)
      : out_(out), layout_(layout), unique_(unique) {}

  // Whether it can write the unqualified column of the family.
  static bool Takes(const FamilyLayout& family) {
    return family.timestamp_in_value && family.is_plain() && family.space.has_packs;
  }
  // Whether Write() can take the edit: an insert into such a column, or a delete of it, which names
  // no time.
  static bool Takes(const Edit& edit);

  // Applies all edits of a row, with its index entries. Throws kConstraintViolation.
  // REQUIRES: it Takes() each edit, and no insert can be hidden by a tombstone.
  void Write(const std::string& row_part, std::span<const Edit> edits);

 private:
  class Contents;

  void StoreCells(const Space& space, const std::string& row_part);

  SpaceWriter& out_;
  const Layout& layout_;
  UniqueCheck* const unique_;
  std::vector<std::optional<StoredVersion>> cells_;  // Of the current row, by family id.
  PackBuilder pack_;
};

// Tells which of some rows have a stored key, with one cursor for each access group. A remote
// transaction has fetched its own rows together, so there it looks at just the row.
class StoredRowFinder {
 public:
  // All rows that it is asked about are within `first` and `last`.
  StoredRowFinder(const TableView& view, std::string_view first, std::string_view last);

  // REQUIRES: the rows come in ascending order.
  bool IsStored(const std::string& row_part);

 private:
  const TableView& view_;
  std::vector<std::unique_ptr<Cursor>> groups_;
};

}  // namespace colonnade
