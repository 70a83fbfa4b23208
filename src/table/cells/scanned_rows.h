#pragma once

#include <map>
#include <memory>
#include <string>

#include "table/cells/row_contents.h"

namespace colonnade {

// Goes through the stored rows of a table in order, with one cursor for each access group.
class ScannedRows {
 public:
  // The view must outlive this object. REQUIRES: `rows` starts and ends between rows.
  explicit ScannedRows(const TableView& view, const KeyRange& rows = {});
  ~ScannedRows();

  // Returns the next row, which may have no live cell, or null. It lasts until the next call.
  RowContents* Next();

 private:
  class Row;
  struct Group {
    std::unique_ptr<Cursor> cells;
    bool has_packs = false;
    std::string boundary = {};  // No key lies from here up to the cursor's.

    Cursor& MoveTo(std::string_view key);
  };

  const TableView& view_;
  std::map<uint32_t, Group> groups_;  // By the id of the space.
  std::string next_;                  // Where the rows that are still to come start.
  std::unique_ptr<Row> row_;
};

}  // namespace colonnade
