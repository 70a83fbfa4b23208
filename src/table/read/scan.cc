#include "table/read/scan.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "colonnade/batch_source.h"
#include "colonnade/stages/composite.h"
#include "colonnade/stages/limiting.h"
#include "colonnade/stages/skipping.h"
#include "table/read/read_ahead.h"
#include "table/read/segment_reader.h"

namespace colonnade {
namespace {

// A read with a limit up to this is done on its caller's thread, and nothing is read ahead.
constexpr int64_t kShortReadLimit = 1000;

bool HasLowLimit(const ScanLimits& limits) {
  return std::min(limits.rows_to_read(), limits.cells_to_read()) <= kShortReadLimit;
}

// Each batch costs two wake-ups, so they are large where memory allows.
size_t LargestBatchBytes(const ScanPlan& plan) {
  return std::clamp(plan.workspace_bytes() / 16, size_t{512} << 10, size_t{2} << 20);
}

// Batches start small, for a reader that may want little, and then double. A reader with a low
// limit has said what it wants.
size_t FirstBatchBytes(const ScanLimits& limits) { return (HasLowLimit(limits) ? 256 : 32) << 10; }

// A scan that has gone on until its batches are the largest is likely to go on, so the rest of it
// is read ahead. Those batches are larger still, since each costs two seeks in every sorted run.
//
// A suspended scan holds only its snapshot and a bookmark. It goes on from the last bookmark before
// its first unread cell, and passes over the cells in between, which are about one batch at most.
class SegmentProducer final : public Producer<CellBatch> {
 public:
  SegmentProducer(std::shared_ptr<const ScanPlan> plan, const Segment& segment, bool keys_only)
      : plan_(std::move(plan)), segment_(segment), keys_only_(keys_only) {}

  bool Produce(CellBatch& batch, std::stop_token stop) override {
    if (!head_ && !tail_) {
      const Bookmark* const from = bookmarks_.empty() ? nullptr : &bookmarks_.back();
      head_.emplace(*plan_, segment_, keys_only_, stop, from,
                    cells_ - (from != nullptr ? from->cells_before : 0));
      batch_bytes_ = FirstBatchBytes(plan_->limits());
    }
    const bool has_more = head_ ? head_->Fill(batch, batch_bytes_) : tail_->Fill(batch);
    Remember(head_ ? head_->bookmark() : tail_->bookmark());
    cells_ += batch.size();
    if (!head_) return has_more;
    if (!has_more) {
      head_.reset();
      return tail_.has_value();
    }
    const size_t largest = LargestBatchBytes(*plan_);
    if (batch_bytes_ == largest && !tail_ && ReadAhead::Suits(*plan_, segment_, *head_)) {
      tail_.emplace(*plan_, KeyRange{head_->EndWithThisRow(), segment_.front().end}, keys_only_,
                    2 * largest, stop);
    }
    batch_bytes_ = std::min(2 * batch_bytes_, largest);
    return true;
  }

  bool CanRewind() const noexcept override { return true; }
  void Rewind() override { Suspend(cells_); }

  bool Suspend(size_t unread_rows) override {
    head_.reset();
    tail_.reset();
    cells_ -= unread_rows;
    std::erase_if(bookmarks_, [this](const Bookmark& mark) { return mark.cells_before > cells_; });
    return true;
  }

 private:
  void Remember(const std::optional<Bookmark>& of_batch) {
    // Two batches may be unread, and the earlier of them may start with markers.
    constexpr size_t kKept = 3;
    if (!of_batch) return;
    if (bookmarks_.size() == kKept) bookmarks_.erase(bookmarks_.begin());
    bookmarks_.push_back(*of_batch);
    bookmarks_.back().cells_before += cells_;
  }

  const std::shared_ptr<const ScanPlan> plan_;
  const Segment& segment_;
  const bool keys_only_;
  size_t batch_bytes_ = 0;
  size_t cells_ = 0;                 // Those that have been produced, and not given back.
  std::vector<Bookmark> bookmarks_;  // Counted from the start of the segment, the latest last.
  std::optional<SegmentReader> head_;
  std::optional<ReadAhead> tail_;
};

bool IsShort(const Segment& segment, const ScanLimits& limits) {
  return HasLowLimit(limits) || (segment.size() <= kShortReadLimit &&
                                 std::ranges::all_of(segment, &KeyRange::IsWithinOneRow));
}

BatchIteratorPtr<CellView> ScanSegment(const std::shared_ptr<const ScanPlan>& plan,
                                       const Segment& segment, bool keys_only,
                                       const std::stop_token& stop) {
  const ScanLimits& limits = plan->limits();
  const bool is_short = IsShort(segment, limits);
  BatchIteratorPtr<CellView> cells =
      MakeSource(std::make_unique<SegmentProducer>(plan, segment, keys_only),
                 {.prefetch = !is_short,
                  .load_first_batch = is_short && !plan->has_row_filter(),
                  .stop = stop});
  if (limits.row_offset != 0) {
    cells = stages::SkipGroups(std::move(cells), limits.row_offset, &CellView::row);
  }
  if (limits.cell_offset != 0) cells = stages::Skip(std::move(cells), limits.cell_offset);
  if (limits.rows != 0) cells = stages::LimitGroups(std::move(cells), limits.rows, &CellView::row);
  if (limits.cells != 0) cells = stages::Limit(std::move(cells), limits.cells);
  return cells;
}

}  // namespace

BatchIteratorPtr<CellView> StartScan(std::shared_ptr<const ScanPlan> plan, bool keys_only,
                                     const std::stop_token& stop) {
  const size_t segments = plan->segments().size();
  if (segments == 1) return ScanSegment(plan, plan->segments().front(), keys_only, stop);
  return stages::Concatenate<CellView>(
      segments, [plan = std::move(plan), keys_only, stop](size_t segment) {
        return ScanSegment(plan, plan->segments()[segment], keys_only, stop);
      });
}

}  // namespace colonnade
