#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "colonnade/cell_batch.h"
#include "colonnade/schema.h"

namespace colonnade::bigtable {

// Copies of some consecutive cells of a scan, which it puts in Bigtable's order. It is small, but
// takes a narrow row whole, so that a filter need read that only once. Not thread-safe.
class CellBlock {
 public:
  // The schema must outlive this object.
  explicit CellBlock(const Schema& schema);

  // Adds a cell, or returns false if the block should end before it. Throws kLimitExceeded if a
  // column that is stored oldest first has too many versions to be turned round.
  bool Add(const CellView& cell);
  // Has Add() refuse the next row or, if the block is empty, the one after that.
  void EndWithThisRow() { ends_with_row_ = true; }
  // Whether it was within a row that Add() has returned false.
  bool has_cut_row() const { return has_cut_row_; }

  // Returns the cells, with the newest version of each column first. They last until Clear().
  std::span<const CellView> Finish();
  void Clear();

 private:
  bool IsOldestFirst(const CellView& cell) const;

  std::vector<std::string_view> oldest_first_;  // The names of such families.
  CellBatch cells_;
  std::vector<CellView> turned_;
  // What the block had before its last row.
  size_t cells_before_row_ = 0;
  size_t bytes_before_row_ = 0;
  bool ends_with_row_ = false;
  bool has_cut_row_ = false;
};

}  // namespace colonnade::bigtable
