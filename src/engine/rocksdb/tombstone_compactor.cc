#include "engine/rocksdb/tombstone_compactor.h"

#include <string>
#include <thread>
#include <utility>

#include "exec/log.h"

namespace colonnade::rocks {

void TombstoneCompactor::NoteSkipped(rocksdb::ColumnFamilyHandle* family, KeyRange stored_keys,
                                     uint64_t tombstones) noexcept {
  // Stepping over these takes about as long as the smallest compaction.
  constexpr uint64_t kTombstonesWorthCompacting = 20'000;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || !compaction_.done() || recovery_.has_stopped()) return;
  skipped_ += tombstones;
  if (skipped_ < kTombstonesWorthCompacting || Clock::now() < rest_until_) return;
  skipped_ = 0;
  try {
    compaction_.Start([this, family, keys = std::move(stored_keys)] { Compact(family, keys); });
  } catch (const std::exception& error) {
    LogWarning(std::string("a compaction is put off: ") + error.what());
  }
}

void TombstoneCompactor::Compact(rocksdb::ColumnFamilyHandle* family, const KeyRange& stored_keys) {
  const Clock::time_point start = Clock::now();
  rocksdb::CompactRangeOptions options;
  options.exclusive_manual_compaction = false;
  options.allow_write_stall = true;
  // A snapshot or an ingestion may have left tombstones in the last level.
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  const rocksdb::Slice begin = stored_keys.begin;
  const rocksdb::Slice end = stored_keys.end;
  // FaultRecovery hears of a failure, as of any in the background.
  db_.CompactRange(options, family, &begin, &end).PermitUncheckedError();
  // A busy queue, or an old snapshot that keeps the tombstones, asks again at once.
  constexpr int kRestPerWork = 4;
  const Clock::time_point now = Clock::now();
  rest_until_ = now + kRestPerWork * (now - start);
}

void TombstoneCompactor::WaitBriefly() {
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(2);
  const std::lock_guard lock(mutex_);
  while (!compaction_.done() && Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

}  // namespace colonnade::rocks
