#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>

#include "colonnade/cell_batch.h"
#include "table/read/scan_plan.h"

namespace colonnade {

// The place of one cell in a segment, from which another reader can go on.
struct Bookmark {
  size_t run_start = 0;  // The first range of the cell's run (see SegmentReader).
  std::string column_key = {};
  Timestamp timestamp = 0;
  int64_t family_cells = 0;  // How many cells before it count against its family's limit.
  size_t cells_before = 0;   // In its batch, unless its holder counts from elsewhere.
};

// Copies the visible cells of a segment into batches. A segment's ranges may overlap and come in
// any order, so a key alone does not tell a place in it. The segment is therefore read as runs of
// ranges that are in order, within each of which it does. Not thread-safe.
class SegmentReader {
 public:
  // The plan and the segment must outlive it. It starts at `from`, if that is given, and then
  // passes over `cells_to_skip` cells.
  SegmentReader(const ScanPlan& plan, const Segment& segment, bool keys_only, std::stop_token stop,
                const Bookmark* from = nullptr, size_t cells_to_skip = 0);

  // Fills an empty batch to about that size, and returns whether more follow. It returns earlier
  // once it is stopped, has met a limit, or has passed over many entries.
  bool Fill(CellBatch& batch, size_t batch_bytes);
  // The place of the first cell of the last batch, not counting delete markers, if it had one.
  const std::optional<Bookmark>& bookmark() const { return bookmark_; }
  // Returns how much it has read, in units of a full batch.
  double batches_read() const { return batches_read_; }
  // How much it has copied for each entry that it has passed.
  size_t bytes_per_entry() const { return bytes_ / std::max<size_t>(entries_, 1); }

  // Makes the row that it has reached its last, and returns the boundary after that row.
  // REQUIRES: more entries follow, and the segment is one range that is read forwards.
  std::string EndWithThisRow();

 private:
  // Starts the run that begins at `run_end_`, without the columns that come before `from`.
  void OpenRun(const Bookmark* from);
  // Opens further runs until one has an entry, or none is left.
  void SkipEndedRuns();
  void Seek(const Bookmark& bookmark);
  bool HasEnded() const;
  void Add(const CellSource::Entry& entry, CellBatch& batch);
  // Counts a cell against the limit for each family of a row. Returns false if it is past that.
  bool TakeFamilySlot(const CellSource::Entry& entry);
  // Counts a cell against the limits on cells and rows. Returns true if it is the last that is
  // needed.
  bool JustMetLimit(const CellView& cell);

  const ScanPlan& plan_;
  const Segment& segment_;
  const ScanLimits limits_;
  const bool reverse_;
  const bool keys_only_;
  const std::stop_token stop_;
  size_t run_start_ = 0;
  size_t run_end_ = 0;
  Segment run_;  // Unused if the run is the whole segment.
  CellSourcePtr source_;
  size_t cells_to_skip_;
  std::optional<Bookmark> bookmark_;
  std::string last_row_part_;
  double batches_read_ = 0;
  size_t entries_ = 0;
  size_t bytes_ = 0;

  std::string family_key_;
  int64_t family_cells_ = 0;
  std::string row_;
  int64_t rows_ = 0;
  int64_t cells_ = 0;
};

}  // namespace colonnade
