#pragma once

#include <memory>
#include <string>
#include <vector>

#include "table/rows/row_lister.h"

namespace colonnade {

// How the rows of one RowRead are found. It never changes.
struct RowSource {
  ReaderContext context;
  bool fill_cache = true;
  Workspace workspace = {};

  std::vector<Path> paths = {};
  // The rows of the paths are gathered and sorted by their keys, in reverse if `sorts_in_reverse`.
  // Otherwise there is one path.
  bool is_sorted = false;
  bool sorts_in_reverse = false;
  std::string from = {};  // As in StoredOrder.

  // Whether only a row that has one of the columns which are read can meet the condition.
  bool needs_a_column = false;
  // These are as in RowRead.
  int64_t rows_needed = 0;
  TimeRange times = {};
  std::shared_ptr<const CellChoice> cells = {};

  bool is_scan() const { return !is_sorted && !paths.front().reader; }
  // The index whose entries bring copies of cells with them, if any.
  const IndexLayout* copies() const { return is_sorted ? nullptr : paths.front().copies; }
  // Returns a lister of its rows. For a scan, `readers` are as ListScanned() takes them.
  RowListerPtr List(std::vector<CellReader*> readers) const;
};

// Tells how many rows the next batch of a read should have. The first is small, since a query may
// want only a few, and no batch is large in memory, however many columns it has.
class BatchSizes {
 public:
  BatchSizes(int64_t rows_needed, size_t columns);

  size_t Next() { return std::exchange(next_, std::min(2 * next_, most_)); }

 private:
  size_t most_;
  size_t next_;
};

// The first byte of a kFetchHint. Any other is the place of an index, whose copies then follow.
inline constexpr char kFoundInOrder = '\xff';

// Returns a reader that finds the values of each row among its cells. The source must outlive it.
std::unique_ptr<RowReader> WalkRows(const RowSource& source, std::vector<StoredColumn> columns);

// Returns whether reading those columns, and any cells, takes nothing but the index's copies.
bool IsCovered(const RowSource& source, std::span<const StoredColumn> columns);

// Returns the value of a column's cell, whose text a string views. Throws kBadValue.
Datum ValueOfCell(CellType type, const CellView& cell, const TableShape& shape);
// Throws the kBadValue of a cell that is not of its column's type.
[[noreturn]] void ThrowBadCell(CellType type, const CellView& cell, const TableShape& shape);

}  // namespace colonnade
