#include "table/read/row_count.h"

#include <algorithm>
#include <functional>

#include "exec/async_composite.h"
#include "exec/collecting.h"
#include "exec/task.h"
#include "exec/thread_pool.h"

namespace colonnade {
namespace {

// Yields one number: the rows of a leg whose ranges are in order.
class RowCounter final : public Producer<std::vector<int64_t>> {
 public:
  RowCounter(const ScanPlan& plan, Leg leg) : plan_(plan), leg_(std::move(leg)) {}

  bool Produce(std::vector<int64_t>& batch, std::stop_token stop) override {
    int64_t rows = 0;
    std::string row;
    for (const CellSourcePtr source = plan_.Read(leg_, stop); source->entry() != nullptr;) {
      ThrowIfStopped(stop);
      const CellSource::Entry& entry = *source->entry();
      if (!entry.visible) {
        source->Next();
        continue;
      }
      if (row.empty() || !entry.column_key.starts_with(row)) {
        row = RowPartOf(entry.column_key);
        ++rows;
      }
      source->SkipTo(BoundaryOutOf(row, plan_.reverse()));
    }
    batch.push_back(rows);
    return false;
  }

 private:
  const ScanPlan& plan_;
  const Leg leg_;
};

}  // namespace

int64_t CountRows(const ScanPlan& plan, const Leg& ranges, const std::vector<Shard>& shards,
                  const std::stop_token& stop) {
  if (plan.limits() != ScanLimits()) {
    throw Error(Code::kBadScanSpec, "a count of rows takes no limit and no offset");
  }
  const size_t parts = std::min(shards.size(), ThreadPool::Shared().max_threads());
  const auto border = [&](size_t part) {
    if (part == 0 || part == parts) return std::string();
    return EncodePart(shards[part * shards.size() / parts].first_row);
  };
  std::vector<BatchIteratorPtr<int64_t>> counts;
  for (size_t part = 0; part < parts; ++part) {
    const KeyRange share{border(part), border(part + 1)};
    Leg leg;
    for (const KeyRange& range : ranges) {
      if (KeyRange keys = range.Intersect(share); !keys.empty()) leg.push_back(std::move(keys));
    }
    if (leg.empty()) continue;
    if (plan.reverse()) std::ranges::reverse(leg);
    counts.push_back(
        MakeSource(std::make_unique<RowCounter>(plan, std::move(leg)), {.stop = stop}));
  }
  return *Stream(stages::Sum(stages::Interleave(std::move(counts)), std::identity())).Next();
}

}  // namespace colonnade
