#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <list>
#include <optional>
#include <stop_token>

#include "colonnade/cell_batch.h"
#include "table/read/leg_reader.h"
#include "table/read/scan_plan.h"
#include "table/read/slicer.h"

namespace colonnade {

// Reads a long range on several cores. It cuts the range into slices that fill about one batch
// each, and reads the next few at once. Not thread-safe.
class ReadAhead {
 public:
  // Whether it could read the rest of the leg faster than `reader`, which has begun it.
  static bool Suits(const ScanPlan& plan, const Leg& leg, const LegReader& reader);

  // Starts reading. The plan must outlive it. REQUIRES: the range starts between rows.
  ReadAhead(const ScanPlan& plan, const KeyRange& range, bool keys_only, size_t batch_bytes,
            const std::stop_token& stop);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead();

  // Exchanges an empty batch for the next one, and returns whether more follow.
  bool Fill(CellBatch& batch);
  // As LegReader::bookmark(). It also holds for a leg whose one range includes this one.
  const std::optional<Bookmark>& bookmark() const { return bookmark_; }

 private:
  struct Lane;
  struct Counted {
    static inline std::atomic<size_t> alive = 0;
    Counted() { ++alive; }
    ~Counted() { --alive; }
  };

  void OpenLanes();
  void Start(Lane& lane);
  void LearnFrom(const Lane& finished);

  const Counted counted_;
  const ScanPlan& plan_;
  const bool keys_only_;
  const size_t batch_bytes_;
  std::stop_source stop_;
  const std::stop_callback<std::function<void()>> forward_stop_;
  Slicer slicer_;
  std::optional<Bookmark> bookmark_;
  double slice_bytes_;     // As they are stored.
  CellBatch spare_;        // Empty, and kept for its capacity.
  std::list<Lane> lanes_;  // In the order of their slices.
};

}  // namespace colonnade
