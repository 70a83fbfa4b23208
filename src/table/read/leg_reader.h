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

// The place of one cell in a leg, from which another reader can go on.
struct Bookmark {
  size_t run_start = 0;  // The first range of the cell's run (see LegReader).
  std::string column_key = {};
  Timestamp timestamp = 0;
  int64_t family_cells = 0;  // How many cells before it count against its family's limit.
  size_t cells_before = 0;   // In its batch, unless its holder counts from elsewhere.
};

// Copies the visible cells of a leg into batches. A leg's ranges may overlap and come in any order,
// so a key alone does not tell a place in it. The leg is therefore read as runs of ranges that are
// in order, within each of which it does. Not thread-safe.
class LegReader {
 public:
  // The plan and the leg must outlive it. It starts at `from`, if that is given, and then passes
  // over `cells_to_skip` cells.
  LegReader(const ScanPlan& plan, const Leg& leg, bool keys_only, std::stop_token stop,
            const Bookmark* from = nullptr, size_t cells_to_skip = 0);

  // Fills an empty batch to about that size, and returns whether more follow. It returns earlier
  // once it is stopped, has met a limit, or has passed over many entries.
  bool Fill(CellBatch& batch, size_t batch_bytes);
  // The place of the first cell of the last batch, not counting delete markers, if it had one.
  const std::optional<Bookmark>& bookmark() const { return bookmark_; }
  // What it has read, in full batches.
  double batches_read() const { return batches_read_; }
  // How much it has copied for each entry that it has passed.
  size_t bytes_per_entry() const { return bytes_ / std::max<size_t>(entries_, 1); }

  // Makes the row that it has reached its last, and returns the border after that row.
  // REQUIRES: more follows, of one range that is read forwards.
  std::string EndWithThisRow();

 private:
  // Starts the run that begins at `run_end_`, without the columns that come before `from`.
  void OpenRun(const Bookmark* from);
  void SkipEndedRuns();
  void Seek(const Bookmark& bookmark);
  bool HasEnded() const;
  void Add(const CellSource::Entry& entry, CellBatch& batch);
  bool TakeFamilySlot(const CellSource::Entry& entry);
  bool JustMetLimit(const CellView& cell);

  const ScanPlan& plan_;
  const Leg& leg_;
  const ScanLimits limits_;
  const bool reverse_;
  const bool keys_only_;
  const std::stop_token stop_;
  size_t run_start_ = 0;
  size_t run_end_ = 0;
  Leg run_;  // Unused if the run is the whole leg.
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
