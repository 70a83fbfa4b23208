#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "colonnade/cell_batch.h"
#include "colonnade/scan_spec.h"

#pragma GCC visibility push(default)

namespace colonnade {

// A column, or without a qualifier a whole family.
struct ColumnBound {
  std::string family = {};
  std::optional<std::string> qualifier = {};
  bool inclusive = true;

  bool operator==(const ColumnBound&) const = default;
};

// A part of one row, and the direction in which to read it.
struct RowSlice {
  std::string row = {};
  // The lower and the upper bound, whatever the direction.
  std::optional<ColumnBound> start = {};
  std::optional<ColumnBound> end = {};
  // As in ScanSpec. Pattern::Prefix selects the qualifiers with a prefix, and seeks to them.
  std::vector<ColumnSelector> columns = {};
  int32_t versions = 0;
  bool reverse = false;

  bool operator==(const RowSlice&) const = default;
};

// A place in a row. No cell need be there.
struct CellPosition {
  std::string family = {};
  std::string qualifier = {};
  Timestamp timestamp = 0;

  bool operator==(const CellPosition&) const = default;
};

// A page ends at whichever limit comes first; a cell larger than `bytes` comes alone. Neither may
// be 0. Bytes are counted as CellView::bytes() does. No page passes kMaxResultBytes.
struct PageSize {
  size_t cells = 10'000;
  size_t bytes = size_t{1} << 20;
};

// The work for one page is bounded, so a page in mid-row may be short or empty.
struct RowPage {
  CellBatch cells;
  // The next page starts strictly after this. Absent when the slice has ended.
  std::optional<CellPosition> resume_after;
};

}  // namespace colonnade

#pragma GCC visibility pop
