#include "table/read/scan.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "colonnade/batch_source.h"
#include "colonnade/stages/composite.h"
#include "colonnade/stages/limiting.h"
#include "colonnade/stages/skipping.h"
#include "table/read/leg_reader.h"
#include "table/read/read_ahead.h"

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
class LegProducer final : public Producer<CellBatch> {
 public:
  LegProducer(std::shared_ptr<const ScanPlan> plan, const Leg& leg, bool keys_only)
      : plan_(std::move(plan)), leg_(leg), keys_only_(keys_only) {}

  bool Produce(CellBatch& batch, std::stop_token stop) override {
    if (!head_ && !tail_) {
      const Bookmark* const from = bookmarks_.empty() ? nullptr : &bookmarks_.back();
      head_.emplace(*plan_, leg_, keys_only_, stop, from,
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
    if (batch_bytes_ == largest && !tail_ && ReadAhead::Suits(*plan_, leg_, *head_)) {
      tail_.emplace(*plan_, KeyRange{head_->EndWithThisRow(), leg_.front().end}, keys_only_,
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
  const Leg& leg_;
  const bool keys_only_;
  size_t batch_bytes_ = 0;
  size_t cells_ = 0;                 // Those that have been produced, and not given back.
  std::vector<Bookmark> bookmarks_;  // Counted from the start of the leg, the latest last.
  std::optional<LegReader> head_;
  std::optional<ReadAhead> tail_;
};

bool IsShort(const Leg& leg, const ScanLimits& limits) {
  return HasLowLimit(limits) ||
         (leg.size() <= kShortReadLimit && std::ranges::all_of(leg, &KeyRange::IsWithinOneRow));
}

BatchIteratorPtr<CellView> ScanLeg(const std::shared_ptr<const ScanPlan>& plan, const Leg& leg,
                                   bool keys_only, const std::stop_token& stop) {
  const ScanLimits& limits = plan->limits();
  const bool is_short = IsShort(leg, limits);
  BatchIteratorPtr<CellView> cells = MakeSource(
      std::make_unique<LegProducer>(plan, leg, keys_only),
      {.prefetch = !is_short, .load_first_batch = is_short && !plan->is_gated(), .stop = stop});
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
  const size_t legs = plan->legs().size();
  if (legs == 1) return ScanLeg(plan, plan->legs().front(), keys_only, stop);
  return stages::Concatenate<CellView>(legs, [plan = std::move(plan), keys_only, stop](size_t leg) {
    return ScanLeg(plan, plan->legs()[leg], keys_only, stop);
  });
}

}  // namespace colonnade
