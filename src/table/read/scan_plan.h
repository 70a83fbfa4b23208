#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <stop_token>
#include <vector>

#include "api/pattern_compiler.h"
#include "colonnade/scan_spec.h"
#include "table/local_snapshot.h"
#include "table/read/cell_filter.h"
#include "table/read/cell_source.h"
#include "table/read/intervals.h"
#include "table/read/row_filter.h"

namespace colonnade {

// The limits and offsets of a ScanSpec, which start again in each segment.
struct ScanLimits {
  int64_t row_offset = 0;
  int64_t cell_offset = 0;
  int64_t rows = 0;
  int64_t cells = 0;
  int64_t cells_per_family = 0;

  // How much of a segment a limit can use, with its offset: all, if there is none.
  int64_t rows_to_read() const { return ToRead(row_offset, rows); }
  int64_t cells_to_read() const { return ToRead(cell_offset, cells); }

  bool operator==(const ScanLimits&) const = default;

 private:
  static int64_t ToRead(int64_t offset, int64_t limit) {
    constexpr int64_t kAll = std::numeric_limits<int64_t>::max();
    return limit == 0 || offset > kAll - limit ? kAll : offset + limit;
  }
};

// A ScanSpec that has been checked against one view of a table. Thread-safe.
class ScanPlan {
 public:
  // Throws all that can be wrong with the specification. `workspace_bytes` bounds what a source
  // gathers from an index, and sizes the batches of a scan. `stop` ends the compiling of regexps.
  ScanPlan(TableViewPtr view, const ScanSpec& spec, size_t workspace_bytes,
           const std::stop_token& stop = {});

  const TableView& view() const { return *view_; }
  const CellFilter& filter() const { return filter_; }
  const ScanLimits& limits() const { return limits_; }
  size_t workspace_bytes() const { return workspace_bytes_; }
  // Whether rows come backwards, and whether the columns of each do.
  bool reverse() const { return cursor_options_.reverse; }
  bool reverses_columns() const { return reverses_columns_; }
  // At least one, in the order of reading, as are their ranges.
  const std::vector<Segment>& segments() const { return segments_; }
  // Whether a source may work for long between two entries.
  bool has_row_filter() const { return !row_filter_.filters.empty(); }

  // Returns the cells of the ranges, before limits and offsets. This plan and the segment must
  // outlive the source, whose moves may throw kCancelled once it is stopped.
  CellSourcePtr Read(const Segment& segment, const std::stop_token& stop) const;

 private:
  class SegmentSource;

  ScanPlan(TableViewPtr view, const ScanSpec& spec, size_t workspace_bytes,
           PatternCompiler patterns);

  CellSourcePtr ReadRange(const KeyRange& range, RowCandidates* candidates,
                          const std::stop_token& stop) const;
  // Reads a range with its rows and its columns in the one direction of `options`.
  CellSourcePtr ReadOneWay(const KeyRange& range, RowCandidates* candidates, CursorOptions options,
                           const std::stop_token& stop) const;
  RowCandidatesPtr Candidates(const Segment& segment, const std::stop_token& stop) const;

  const TableViewPtr view_;
  const size_t workspace_bytes_;
  const CursorOptions cursor_options_;
  const bool reverses_columns_;
  const bool return_deletes_;
  const ScanLimits limits_;
  const std::vector<CellTest> tests_;
  // Whether the predicates select whole rows, and not cells.
  const bool selects_rows_;
  // The kind of index that can list the rows of every predicate, if there is one.
  const std::optional<FamilyIndexKind> served_by_;
  const CellFilter filter_;
  RowFilter row_filter_;
  std::vector<Segment> segments_;
};

}  // namespace colonnade
