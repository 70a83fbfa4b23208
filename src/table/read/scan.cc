#include "table/read/scan.h"

#include <algorithm>
#include <limits>

#include "colonnade/batch_source.h"
#include "colonnade/stages/composite.h"
#include "colonnade/stages/limiting.h"
#include "colonnade/stages/skipping.h"

namespace colonnade {
namespace {

constexpr int kMaxEntriesPerBatch = 1 << 14;
// A read with a limit up to this is done on its caller's thread, and nothing is read ahead.
constexpr int64_t kShortReadLimit = 1000;

// How much of a leg its limit can use: all, if there is none.
int64_t Appetite(int64_t offset, int64_t limit) {
  constexpr int64_t kAll = std::numeric_limits<int64_t>::max();
  return limit == 0 || offset > kAll - limit ? kAll : offset + limit;
}

bool HasLowLimit(const ScanLimits& limits) {
  return std::min(Appetite(limits.row_offset, limits.rows),
                  Appetite(limits.cell_offset, limits.cells)) <= kShortReadLimit;
}

// Each batch costs two wake-ups, so they are large where memory allows.
size_t LargestBatchBytes(const ScanPlan& plan) {
  return std::clamp(plan.workspace_bytes() / 16, size_t{512} << 10, size_t{2} << 20);
}

// Batches start small, for a reader that may want little, and then double. A reader with a low
// limit has said what it wants.
size_t FirstBatchBytes(const ScanLimits& limits) { return (HasLowLimit(limits) ? 256 : 32) << 10; }

class LegProducer final : public Producer<CellBatch> {
 public:
  LegProducer(std::shared_ptr<const ScanPlan> plan, const Leg& leg, bool keys_only)
      : plan_(std::move(plan)), leg_(leg), limits_(plan_->limits()), keys_only_(keys_only) {}

  bool Produce(CellBatch& batch, std::stop_token stop) override {
    if (!run_.source) {
      run_.source = plan_->Read(leg_, stop);
      run_.batch_bytes = FirstBatchBytes(limits_);
    }
    CellSource& source = *run_.source;
    const size_t batch_bytes =
        std::exchange(run_.batch_bytes, std::min(2 * run_.batch_bytes, LargestBatchBytes(*plan_)));
    for (int entries = 0; source.entry() != nullptr; ++entries) {
      if (entries == kMaxEntriesPerBatch || batch.bytes() >= batch_bytes || stop.stop_requested()) {
        return true;
      }
      const CellSource::Entry& entry = *source.entry();
      if (entry.visible) {
        if (limits_.cells_per_family != 0 && !TakeFamilySlot(entry)) {
          source.SkipTo(BoundaryOutOf(run_.family_key, plan_->reverse()));
          continue;
        }
        Add(entry.cell, batch);
        if (JustMetLimit(entry.cell)) {
          source.Next();
          return source.entry() != nullptr;
        }
      }
      source.Next();
    }
    return false;
  }

  bool CanRewind() const noexcept override { return true; }
  void Rewind() override { run_ = {}; }

 private:
  struct Run {
    CellSourcePtr source = {};
    size_t batch_bytes = 0;
    std::string family_key = {};
    int64_t family_cells = 0;
    std::string row = {};
    int64_t rows = 0;
    int64_t cells = 0;
  };

  void Add(const CellView& cell, CellBatch& batch) const {
    if (!keys_only_) return batch.push_back(cell);
    CellView key = cell;
    key.value = {};
    batch.push_back(key);
  }

  // This limit is applied here, and not by a stage, so that the rest of a family can be skipped.
  bool TakeFamilySlot(const CellSource::Entry& entry) {
    if (entry.cell.kind != CellKind::kInsert) return true;
    const std::string_view family_key = entry.column_key.substr(0, PartSize(entry.column_key) + 1);
    if (family_key != run_.family_key) {
      run_.family_key = family_key;
      run_.family_cells = 0;
    }
    return ++run_.family_cells <= limits_.cells_per_family;
  }

  // The stages apply the limits. Ending a batch where they are met saves reading what they drop.
  bool JustMetLimit(const CellView& cell) {
    if (++run_.cells == Appetite(limits_.cell_offset, limits_.cells)) return true;
    if (limits_.rows == 0 || cell.row == run_.row) return false;
    run_.row = cell.row;
    return run_.rows++ == Appetite(limits_.row_offset, limits_.rows);
  }

  const std::shared_ptr<const ScanPlan> plan_;
  const Leg& leg_;
  const ScanLimits limits_;
  const bool keys_only_;
  Run run_;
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
