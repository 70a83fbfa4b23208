#pragma once

#include <rocksdb/db.h>
#include <rocksdb/listener.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "engine/rocksdb/disk_reserve.h"

namespace colonnade::rocks {

// After an I/O error RocksDB refuses writes, mostly until it is reopened. As its listener, this
// class lets it go on once the disk works again, while reads never stop. Thread-safe.
class FaultRecovery final : public rocksdb::EventListener {
 public:
  // `reserve` must outlive the store.
  explicit FaultRecovery(DiskReserve& reserve) : reserve_(reserve) {}

  // For a store that could only be opened for reading: every write throws `cause`.
  void StopForGood(const rocksdb::Status& cause);

  // If writes have stopped, tries to resume them, and throws the cause unless that works.
  void Resume(rocksdb::DB& db) {
    if (has_stopped_) ResumeStopped(db);
  }

  bool has_stopped() const { return has_stopped_; }
  bool has_ever_stopped() const { return has_ever_stopped_; }
  // Returns why writes last stopped.
  rocksdb::Status cause();

  // All that touches the log must go through here, DB::SyncWAL() included: where RocksDB has its
  // assertions, as in Debian, using a log that has failed ends the process.
  rocksdb::Status Write(rocksdb::DB& db, rocksdb::WriteBatch& batch, bool sync);

  // Returns false, having done nothing, if has_ever_stopped(): RocksDB 7.8 then cannot ingest files
  // until it is reopened.
  bool Ingest(rocksdb::DB& db, const std::vector<rocksdb::IngestExternalFileArg>& files);

  // Whether the last compaction has failed for lack of room.
  bool compaction_lacks_room() const { return compaction_lacks_room_; }

  void OnCompactionCompleted(rocksdb::DB* /*db*/, const rocksdb::CompactionJobInfo& job) override {
    compaction_lacks_room_ = job.status.IsNoSpace();
  }
  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* error) override;
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason reason, rocksdb::Status error,
                            bool* auto_recovery) override;

 private:
  using Clock = std::chrono::steady_clock;

  void NoteStop(const rocksdb::Status& cause);
  void ResumeStopped(rocksdb::DB& db);

  DiskReserve& reserve_;
  std::atomic<bool> has_stopped_ = false;
  std::atomic<bool> has_ever_stopped_ = false;
  std::atomic<bool> compaction_lacks_room_ = false;
  std::mutex cause_mutex_;
  rocksdb::Status cause_;
  std::mutex attempt_mutex_;
  Clock::time_point next_attempt_;
  std::shared_mutex log_mutex_;  // Writes share it, and an attempt has it alone.
};

}  // namespace colonnade::rocks
