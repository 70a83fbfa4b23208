#include "table/read/read_ahead.h"

#include <algorithm>
#include <cassert>
#include <optional>
#include <thread>
#include <utility>

#include "colonnade/internal/memory_account.h"
#include "exec/task.h"

namespace colonnade {
namespace {

// One consumer keeps up with no more. With fewer, even two cores wait for each other's wake-ups.
constexpr size_t kReadsAtOnce = 4;
// Cutting and opening a slice costs about as much as reading a thousand small cells. A batch of
// large ones is read too quickly to pay for that.
constexpr size_t kMostBytesPerEntry = size_t{2} << 10;

// Only cores that would be idle make a scan faster. This limit also bounds the memory of all reads.
size_t MostScansAtOnce() {
  static const size_t most = std::thread::hardware_concurrency() / 2;
  return most;
}

const Space& LargestSpace(const ScanPlan& plan, const KeyRange& range) {
  const auto size = [&](const CellFilter::GroupPart& group) {
    return plan.view().reader.EstimateBytes(group.space, range);
  };
  return std::ranges::max_element(plan.filter().groups(), {}, size)->space;
}

}  // namespace

// A slice that is being read. While `task` runs, nobody else touches the other members.
struct ReadAhead::SliceRead {
  Segment segment;
  uint64_t stored_bytes = 0;
  std::optional<SegmentReader> reader;
  CellBatch batch;
  MemoryCharge charge;
  bool has_more = true;
  Task task;
};

// A scan with a row filter does not suit: it would gather its candidates anew for each slice.
bool ReadAhead::Suits(const ScanPlan& plan, const Segment& segment, const SegmentReader& reader) {
  return Counted::alive < MostScansAtOnce() && reader.bytes_per_entry() <= kMostBytesPerEntry &&
         plan.view().reader.estimates_are_cheap() && segment.size() == 1 &&
         !segment.front().IsWithinOneRow() && !plan.reverse() && !plan.has_row_filter() &&
         !plan.filter().groups().empty();
}

ReadAhead::ReadAhead(const ScanPlan& plan, const KeyRange& range, bool keys_only,
                     size_t batch_bytes, const std::stop_token& stop)
    : plan_(plan),
      keys_only_(keys_only),
      batch_bytes_(batch_bytes),
      forward_stop_(stop, [this] { stop_.request_stop(); }),
      slicer_(plan.view().reader, LargestSpace(plan, range), range),
      slice_bytes_(static_cast<double>(batch_bytes_) / 8) {
  assert(PartSize(range.begin) == 0 || PartSize(range.begin) == range.begin.size());
  StartReads();
}

ReadAhead::~ReadAhead() { stop_.request_stop(); }

bool ReadAhead::Fill(CellBatch& batch) {
  assert(batch.empty());
  bookmark_.reset();
  if (reads_.empty()) return false;
  SliceRead& first = reads_.front();
  first.task.Wait();
  bookmark_ = first.reader->bookmark();
  spare_ = std::exchange(batch, std::move(first.batch));
  if (first.has_more) {
    Start(first);
  } else {
    LearnFrom(first);
    reads_.pop_front();
    StartReads();
  }
  return !reads_.empty();
}

void ReadAhead::StartReads() {
  while (reads_.size() < kReadsAtOnce && !slicer_.done()) {
    Slicer::Slice slice = slicer_.Take(static_cast<uint64_t>(slice_bytes_));
    SliceRead& read = reads_.emplace_back();
    read.segment.push_back(std::move(slice.keys));
    read.stored_bytes = slice.stored_bytes;
    Start(read);
  }
}

void ReadAhead::Start(SliceRead& read) {
  read.batch = std::exchange(spare_, {});
  read.task.Start([this, &read] {
    if (!read.reader) read.reader.emplace(plan_, read.segment, keys_only_, stop_.get_token());
    read.has_more = read.reader->Fill(read.batch, batch_bytes_);
    read.charge.Set(read.batch.bytes());
  });
}

// How stored bytes turn into batches depends on the compression, the filter and the other groups.
// Slices aim a little low, since the others wait while one is read for a second batch.
void ReadAhead::LearnFrom(const SliceRead& finished) {
  constexpr double kAim = 0.85;
  const double batches = std::max(finished.reader->batches_read(), 1e-3);
  const double fitting = kAim * static_cast<double>(finished.stored_bytes) / batches;
  const auto batch_bytes = static_cast<double>(batch_bytes_);
  slice_bytes_ = std::clamp(fitting, std::max(slice_bytes_ / 2, batch_bytes / 64),
                            std::min(slice_bytes_ * 2, batch_bytes * 16));
}

}  // namespace colonnade
