#include "engine/rocksdb/scan_compactor.h"

#include <string>

#include "engine/rocksdb/properties.h"
#include "exec/log.h"

namespace colonnade::rocks {
namespace {

// What the files of a crowded level 0 add to a seek, and what compacting an entry costs, in what
// they add to a step.
constexpr uint64_t kStepsPerSeek = 64;
constexpr uint64_t kStepsPerCompactedEntry = 4;

}  // namespace

void ScanCompactor::NoteScan(rocksdb::ColumnFamilyHandle* family, uint64_t seeks,
                             uint64_t steps) noexcept {
  std::atomic<uint64_t>& total = steps_[family->GetID() % steps_.size()];
  const uint64_t added = steps + seeks * kStepsPerSeek;
  if (total.fetch_add(added) % kStepsPerReview + added < kStepsPerReview) return;
  const std::unique_lock lock(review_mutex_, std::try_to_lock);
  if (!lock || !review_.done()) return;
  try {
    review_.Start([this, family, &total] { Review(family, total); });
  } catch (const std::exception& error) {
    LogWarning(std::string("a compaction is put off: ") + error.what());
  }
}

void ScanCompactor::WaitUntilIdle() {
  const std::lock_guard lock(review_mutex_);
  review_.Wait();
}

void ScanCompactor::Review(rocksdb::ColumnFamilyHandle* family, std::atomic<uint64_t>& steps) {
  if (CountLevel0Files(db_, family) >= kCrowdingFiles && !recovery_.has_stopped()) {
    const uint64_t entries = IntProperty(db_, family, rocksdb::DB::Properties::kEstimateNumKeys);
    if (steps / kStepsPerCompactedEntry < entries) return;
    rocksdb::CompactRangeOptions options;
    options.exclusive_manual_compaction = false;
    options.max_subcompactions = 4;  // One thread would starve beside many busy connections.
    // FaultRecovery hears of a failure, as of any in the background.
    db_.CompactRange(options, family, nullptr, nullptr).PermitUncheckedError();
  }
  steps = 0;
}

}  // namespace colonnade::rocks
