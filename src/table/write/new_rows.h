#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "table/cells/table_view.h"
#include "table/packs/pack.h"
#include "table/write/constraints.h"
#include "table/write/row_editor.h"

namespace colonnade {

// Writes the rows of a typed table that turn out to be new, each as a pack. Nothing else of such a
// row has to be read, and one cursor tells for a whole run of rows that they are new.
class NewRows {
 public:
  // All rows that it is given are within `first` and `last`. The other arguments must outlive it.
  NewRows(Transaction& txn, const TableView& view, UniqueCheck& unique, std::string_view first,
          std::string_view last);

  // Whether Write() can take the edit: an insert into an unqualified column of one version, or a
  // delete of that, which names no time.
  static bool Takes(const Edit& edit);

  // Applies all edits of a row, with its index entries, or returns false if the row has a stored
  // key. Throws kConstraintViolation. REQUIRES: it Takes() each edit, no insert can be hidden by a
  // tombstone, and the rows come in ascending order.
  bool Write(std::string_view row, std::span<const Edit> edits);

 private:
  class Contents;

  bool IsStored(const std::string& row_part);
  void StoreCells(const Space& space, const std::string& row_part);

  Transaction& txn_;
  const TableView& view_;
  UniqueCheck& unique_;
  std::vector<std::unique_ptr<Cursor>> stored_;  // One for each access group.
  std::vector<const StoredVersion*> cells_;      // Of the current row, by family id.
  PackBuilder pack_;
};

}  // namespace colonnade
