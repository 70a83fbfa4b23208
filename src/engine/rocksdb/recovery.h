#pragma once

#include <rocksdb/db.h>
#include <rocksdb/listener.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <vector>

// What becomes of a store after a crash, damage to its files, or a failure of its disk.
namespace colonnade::rocks {

// Opens or creates a RocksDB. Left to itself, that drops the rest of a damaged log without a word,
// and starts afresh if CURRENT is missing. Here both are kCorruption, the first unless `salvage`.
std::unique_ptr<rocksdb::DB> OpenWithoutLoss(
    rocksdb::DBOptions options, const std::string& path,
    const std::vector<rocksdb::ColumnFamilyDescriptor>& families,
    std::vector<rocksdb::ColumnFamilyHandle*>& handles, bool salvage);

// Makes the next flush a real one, without a change of data or a use of the log.
rocksdb::Status GiveSomethingToFlush(rocksdb::DB& db);

// After an I/O error RocksDB refuses writes, mostly until it is reopened. As its listener, this
// class lets it go on once the disk works again, while reads never stop. Thread-safe.
class FaultRecovery final : public rocksdb::EventListener {
 public:
  // If writes have stopped, tries to resume them, and throws the cause unless that works.
  void Resume(rocksdb::DB& db) {
    if (has_stopped_) ResumeStopped(db);
  }

  bool has_stopped() const { return has_stopped_; }

  // All that touches the log must go through here, DB::SyncWAL() included: where RocksDB has its
  // assertions, as in Debian, using a log that has failed ends the process.
  rocksdb::Status Write(rocksdb::DB& db, rocksdb::WriteBatch& batch, bool sync);

  // Once it has stopped, RocksDB 7.8 cannot ingest files until it is reopened. The second returns
  // false, having done nothing, unless the first holds.
  bool can_ingest() const { return !has_ever_stopped_; }
  bool Ingest(rocksdb::DB& db, const std::vector<rocksdb::IngestExternalFileArg>& files);

  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* error) override;
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason reason, rocksdb::Status error,
                            bool* auto_recovery) override;

 private:
  using Clock = std::chrono::steady_clock;

  void NoteStop(const rocksdb::Status& cause);
  void ResumeStopped(rocksdb::DB& db);
  rocksdb::Status cause();

  std::atomic<bool> has_stopped_ = false;
  std::atomic<bool> has_ever_stopped_ = false;
  std::mutex cause_mutex_;
  rocksdb::Status cause_;
  std::mutex attempt_mutex_;
  Clock::time_point next_attempt_;
  std::shared_mutex log_mutex_;  // Writes share it, and an attempt has it alone.
};

}  // namespace colonnade::rocks
