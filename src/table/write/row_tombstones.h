#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "engine/engine.h"
#include "table/cells/table_view.h"
#include "table/cells/tombstone.h"

namespace colonnade {

// The tombstones of one row, those that a transaction has added included.
class RowTombstones {
 public:
  // `row_part` must outlive this object.
  RowTombstones(EngineTransaction& txn, const TableView& view, std::string_view row_part)
      : txn_(txn), view_(view), row_part_(row_part) {}

  // Stores the tombstone of a delete.
  void Add(const DeleteTarget& target, Timestamp timestamp, Timestamp revision);
  // Returns whether any tombstone hides an insert into this column at this timestamp. One that
  // covers all up to a time must also cover `latest`, which is no earlier.
  bool Hide(const FamilyLayout& family, std::string_view qualifier, Timestamp timestamp,
            Timestamp latest);

 private:
  bool AnyActs(const KeyRange& keys);

  EngineTransaction& txn_;
  const TableView& view_;
  const std::string_view row_part_;
  std::set<std::string> added_;
  std::unique_ptr<Cursor> stored_;  // Opened at the first need.
  bool any_stored_ = false;
};

}  // namespace colonnade
