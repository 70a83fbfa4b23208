#include "engine/rocksdb/scan_compactor.h"

#include <string>

#include "exec/log.h"

namespace colonnade::rocks {
namespace {

constexpr int kCrowdedFiles = 4;
// What the files of a crowded level 0 add to a seek, and what compacting an entry costs, in what
// they add to a step.
constexpr uint64_t kStepsPerSeek = 64;
constexpr uint64_t kStepsPerCompactedEntry = 4;
constexpr uint64_t kStepsPerReview = 1 << 20;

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

void ScanCompactor::Review(rocksdb::ColumnFamilyHandle* family, std::atomic<uint64_t>& steps) {
  std::string files = "0";
  uint64_t entries = 0;
  db_.GetProperty(family, rocksdb::DB::Properties::kNumFilesAtLevelPrefix + "0", &files);
  db_.GetIntProperty(family, rocksdb::DB::Properties::kEstimateNumKeys, &entries);
  if (std::stoi(files) >= kCrowdedFiles && !recovery_.has_stopped()) {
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
