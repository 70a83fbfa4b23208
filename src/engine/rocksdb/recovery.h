#pragma once

#include <rocksdb/db.h>
#include <rocksdb/listener.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <vector>

#include "engine/rocksdb/disk_reserve.h"
#include "engine/rocksdb/store_env.h"

namespace colonnade::rocks {

// After an I/O error RocksDB refuses writes, mostly until it is reopened. As its listener, this
// class lets it go on once the disk works again, while reads never stop. Thread-safe.
class FaultRecovery final : public rocksdb::EventListener {
 public:
  // `reserve` and `env` must outlive the database. REQUIRES: the database may run all the flushes
  // that it has queued at once, so that none waits for another's job to end.
  FaultRecovery(DiskReserve& reserve, StoreEnv& env) : reserve_(reserve), env_(env) {}

  // Must be given the database before its first write, and null before it is closed.
  void Attach(rocksdb::DB* db) { db_ = db; }

  // Makes every write throw `cause`, for a store that could only be opened for reading.
  void StopForGood(const rocksdb::Status& cause);

  // If writes have stopped, tries to resume them, and throws the cause unless that works.
  void Resume(rocksdb::DB& db) {
    if (has_stopped_) ResumeStopped(db);
  }

  // Whether writes are refused now.
  bool has_stopped() const { return has_stopped_; }
  // Whether writes have been refused at any time since the store was opened.
  bool has_ever_stopped() const { return has_ever_stopped_; }
  // Returns why writes last stopped.
  rocksdb::Status cause();

  // Writes a batch, or returns the cause if writes have stopped. All that touches the WAL must go
  // through here, DB::SyncWAL() included: where RocksDB has its assertions, as in Debian, using a
  // WAL that has failed ends the process.
  rocksdb::Status Write(rocksdb::DB& db, rocksdb::WriteBatch& batch, bool sync);

  // Moves table files into the store, atomically. Returns false, having done nothing, if
  // has_ever_stopped(): RocksDB 7.8 then cannot ingest files until it is reopened.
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

  // Makes writes fail with `cause`, unless they have stopped already.
  void NoteStop(const rocksdb::Status& cause);
  // Returns once every flush that RocksDB has scheduled is running or over.
  void WaitForFlushesToBegin();
  // Makes an attempt to resume if one is due, and throws the cause unless writes then work.
  void ResumeStopped(rocksdb::DB& db);
  // Resumes RocksDB, and has it leave the WAL that may have failed.
  rocksdb::Status ResumeWithNewWal(rocksdb::DB& db);
  // Calls DB::Resume(), unless that might never return.
  rocksdb::Status ResumeRocksDb(rocksdb::DB& db);

  DiskReserve& reserve_;
  StoreEnv& env_;
  std::atomic<rocksdb::DB*> db_ = nullptr;
  std::atomic<bool> can_resume_ = true;
  std::atomic<bool> has_stopped_ = false;
  std::atomic<bool> has_ever_stopped_ = false;
  std::atomic<bool> compaction_lacks_room_ = false;
  std::mutex cause_mutex_;
  rocksdb::Status cause_;
  // How many flushes had been scheduled when RocksDB stopped, until it is asked to resume.
  // `cause_mutex_` guards it too.
  std::optional<uint64_t> flushes_at_stop_;
  std::mutex attempt_mutex_;
  Clock::time_point next_attempt_;
  std::shared_mutex wal_mutex_;  // Writes share it, and an attempt has it alone.
};

}  // namespace colonnade::rocks
