#include "table/read/row_count.h"

#include <algorithm>
#include <cassert>

#include "colonnade/batch_source.h"
#include "exec/interleave.h"
#include "exec/task.h"
#include "exec/thread_pool.h"

namespace colonnade {
namespace {

// Yields one number: the rows of a segment whose ranges are in order.
class RowCounter final : public Producer<std::vector<int64_t>> {
 public:
  RowCounter(const ScanPlan& plan, Segment segment) : plan_(plan), segment_(std::move(segment)) {}

  bool Produce(std::vector<int64_t>& batch, std::stop_token stop) override {
    int64_t rows = 0;
    std::string row;
    for (const CellSourcePtr source = plan_.Read(segment_, stop); source->entry() != nullptr;) {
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
      source->SkipTo(BoundaryOutOf(row, plan_.reverses_columns()));
    }
    batch.push_back(rows);
    return false;
  }

 private:
  const ScanPlan& plan_;
  const Segment segment_;
};

}  // namespace

int64_t CountRows(const ScanPlan& plan, const Segment& ranges, const std::vector<Shard>& shards,
                  const std::stop_token& stop) {
  assert(std::ranges::is_sorted(ranges, {}, &KeyRange::begin));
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
    Segment segment;
    for (const KeyRange& range : ranges) {
      if (KeyRange keys = range.Intersect(share); !keys.empty()) segment.push_back(std::move(keys));
    }
    if (segment.empty()) continue;
    if (plan.reverse()) std::ranges::reverse(segment);
    counts.push_back(
        MakeSource(std::make_unique<RowCounter>(plan, std::move(segment)), {.stop = stop}));
  }
  int64_t rows = 0;
  for (const int64_t count : Stream(stages::Interleave(std::move(counts)))) rows += count;
  return rows;
}

}  // namespace colonnade
