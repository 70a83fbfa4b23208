#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stop_token>
#include <string>

#include "colonnade/cell_batch.h"
#include "table/read/scan_plan.h"

namespace colonnade {

// Copies the visible cells of a leg into batches. Not thread-safe.
class LegReader {
 public:
  // The plan and the leg must outlive it.
  LegReader(const ScanPlan& plan, const Leg& leg, bool keys_only, std::stop_token stop);

  // Fills an empty batch to about that size, and returns whether more follow. It returns earlier
  // once it is stopped, has met a limit, or has passed over many entries.
  bool Fill(CellBatch& batch, size_t batch_bytes);
  // What it has read, in full batches.
  double batches_read() const { return batches_read_; }
  // How much it has copied for each entry that it has passed.
  size_t bytes_per_entry() const { return bytes_ / std::max<size_t>(entries_, 1); }

  // Makes the row that it has reached its last, and returns the border after that row.
  // REQUIRES: more follows, of one range that is read forwards.
  std::string EndWithThisRow();

 private:
  bool HasEnded() const;
  void Add(const CellView& cell, CellBatch& batch) const;
  bool TakeFamilySlot(const CellSource::Entry& entry);
  bool JustMetLimit(const CellView& cell);

  const ScanLimits limits_;
  const bool reverse_;
  const bool keys_only_;
  const std::stop_token stop_;
  const CellSourcePtr source_;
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
