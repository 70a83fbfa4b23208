#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "spill/scratch_file.h"
#include "table/rows/access.h"
#include "table/rows/cell_reader.h"

namespace colonnade {

// Names rows that may meet a condition, each once. Not thread-safe.
class RowLister {
 public:
  virtual ~RowLister() = default;

  // Returns the next row as a part, which lasts until the next call, or nothing at the end.
  virtual std::string_view Next() = 0;
  // Returns the value of that row's entry, if its index has copies.
  virtual Field copies() const { return {}; }
};

using RowListerPtr = std::unique_ptr<RowLister>;

// Returns the keys of the rows that a scan in that direction reads, if it starts at the order key
// `from`. An empty one is the start of the table.
KeyRange RowsFrom(std::string_view from, bool reverse);

// Each of these starts at the order key `from`, unless that is empty. Its arguments must outlive
// it.

// Lists the entries of a path that has a reader.
RowListerPtr ListEntries(const Path& path, std::string_view from);

// Lists the rows in which the first of `readers` finds a key, along a path that is a scan. It has
// all of the readers sweep the path's ranges, so that each reads those with one cursor.
RowListerPtr ListScanned(const Path& path, std::string_view from, std::vector<CellReader*> readers);

// Gathers the rows of all paths, and lists them in the order of their keys or in its reverse.
RowListerPtr ListSorted(const ReaderContext& context, std::span<const Path> paths, bool reverse,
                        std::string_view from, const Workspace& workspace);

}  // namespace colonnade
