#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "colonnade/changes.h"
#include "table/core.h"
#include "table/typed/typed_cells.h"
#include "table/write/row_editor.h"

namespace colonnade {

// A lane of a table's change stream that, if there are enough, no other commit of this process uses
// for as long as this object lives.
class Lane {
 public:
  Lane(const Core& core, TableState& table);
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane() { table_.busy_lanes &= ~bit_; }

  size_t number() const { return number_; }
  // What the commit must claim.
  std::string_view row() const;

 private:
  TableState& table_;
  uint32_t bit_ = 0;
  size_t number_ = 0;
};

// Adds the records of one commit to one table's change stream.
class ChangeWriter {
 public:
  // The values of some columns, or nullopt if they are too many.
  using Values = std::optional<std::vector<Cell>>;

  // The arguments must outlive it. REQUIRES: the table has a stream, and the lane is claimed.
  ChangeWriter(EngineTransaction& txn, const TableView& view, const Lane& lane, uint64_t commit_id);

  // Returns the current values of the columns that the edits of a row touch.
  Values ReadValues(RowDraft& draft, const std::string& row_part,
                    std::span<const Edit> edits) const;
  // Returns what they are once the edits have made a new row.
  static Values ValuesOfNewRow(std::span<const Edit> edits);

  // Records the edits that have taken effect in a row, with the timestamps that they were given.
  void Add(std::string_view row, std::span<const Edit> edits, Values before, Values after);

 private:
  // Returns the cell as the cell API shows it.
  Cell Presented(CellView cell, std::string_view row);

  EngineTransaction& txn_;
  const TableView& view_;
  const size_t lane_;
  const uint64_t commit_id_;
  CellPresenter presenter_;
  std::optional<int64_t> sequence_;
  uint32_t records_ = 0;
};

// Returns the writes that add a change of the whole table to its stream, behind every earlier
// record and before every later one. REQUIRES: `record` has a stream.
Rider RiderFor(Core& core, const TableState& table, const TableRecord& record, Change::Kind kind);

}  // namespace colonnade
