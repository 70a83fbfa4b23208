#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <list>
#include <optional>
#include <stop_token>

#include "colonnade/cell_batch.h"
#include "table/read/scan_plan.h"
#include "table/read/segment_reader.h"
#include "table/read/slicer.h"

namespace colonnade {

// Reads a long range on several cores. It cuts the range into slices that fill about one batch
// each, and reads the next few at once. Not thread-safe.
class ReadAhead {
 public:
  // Returns whether reading ahead would finish the segment faster than `reader`, which has begun
  // it.
  static bool Suits(const ScanPlan& plan, const Segment& segment, const SegmentReader& reader);

  // Starts reading. The plan must outlive it. REQUIRES: the range starts between rows.
  ReadAhead(const ScanPlan& plan, const KeyRange& range, bool keys_only, size_t batch_bytes,
            const std::stop_token& stop);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead();

  // Exchanges an empty batch for the next one, and returns whether more follow.
  bool Fill(CellBatch& batch);
  // Returns the place of the last batch, as SegmentReader::bookmark() does. It is valid in any
  // segment whose one range includes the range of this object.
  const std::optional<Bookmark>& bookmark() const { return bookmark_; }

 private:
  struct SliceRead;
  // Counts the scans of the process that are reading ahead.
  struct Counted {
    static inline std::atomic<size_t> alive = 0;
    Counted() { ++alive; }
    ~Counted() { --alive; }
  };

  void StartReads();
  void Start(SliceRead& read);
  // Adjusts the size of further slices to the number of batches that a finished one has filled.
  void LearnFrom(const SliceRead& finished);

  const Counted counted_;
  const ScanPlan& plan_;
  const bool keys_only_;
  const size_t batch_bytes_;
  std::stop_source stop_;
  const std::stop_callback<std::function<void()>> forward_stop_;
  Slicer slicer_;
  std::optional<Bookmark> bookmark_;
  double slice_bytes_;          // As they are stored.
  CellBatch spare_;             // Empty, and kept for its capacity.
  std::list<SliceRead> reads_;  // In the order of their slices.
};

}  // namespace colonnade
