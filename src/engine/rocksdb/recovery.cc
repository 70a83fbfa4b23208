#include "engine/rocksdb/recovery.h"

#include <thread>

#include "engine/rocksdb/properties.h"
#include "engine/rocksdb/status.h"
#include "engine/rocksdb/stored_keys.h"
#include "exec/log.h"
#include "model/ordered_bytes.h"

namespace colonnade::rocks {
namespace {

// Makes the next flush a real one, without a change of data or a use of the log.
rocksdb::Status GiveSomethingToFlush(rocksdb::DB& db) {
  rocksdb::WriteOptions unlogged;
  unlogged.disableWAL = true;
  return db.Delete(unlogged, StoredKey(kEngineSpace, EncodePart("unused")));
}

}  // namespace

void FaultRecovery::StopForGood(const rocksdb::Status& cause) {
  can_resume_ = false;
  NoteStop(cause);
}

rocksdb::Status FaultRecovery::Write(rocksdb::DB& db, rocksdb::WriteBatch& batch, bool sync) {
  rocksdb::WriteOptions options;
  options.sync = sync;
  const std::shared_lock lock(wal_mutex_);
  rocksdb::Status status = has_stopped_ ? cause() : db.Write(options, &batch);
  if (status.IsIOError()) NoteStop(status);  // The listener may have heard of it during an attempt.
  return status;
}

bool FaultRecovery::Ingest(rocksdb::DB& db,
                           const std::vector<rocksdb::IngestExternalFileArg>& files) {
  const std::shared_lock lock(wal_mutex_);
  if (has_ever_stopped_) return false;
  Check(db.IngestExternalFiles(files));
  return true;
}

void FaultRecovery::OnBackgroundError(rocksdb::BackgroundErrorReason reason,
                                      rocksdb::Status* error) {
  // A compaction that does not fit has harmed nothing, and RocksDB tries it again later. To stop
  // the writes would also stop the DROP TABLE that makes room.
  if (reason == rocksdb::BackgroundErrorReason::kCompaction && error->IsNoSpace()) {
    *error = rocksdb::Status::OK();
    return;
  }
  // All that was acknowledged is in memory, and resuming writes it to new files.
  if (error->IsIOError()) *error = rocksdb::Status(*error, rocksdb::Status::kHardError);
  NoteStop(*error);
  if (error->severity() >= rocksdb::Status::kHardError) WaitForFlushesToBegin();
}

// RocksDB keeps a queue of flush requests, and schedules one job for each. It stops when the
// listener returns, and a job that begins after that ends without taking its request. That request
// gets no other job and keeps its column family from making another, so DB::Resume() would wait for
// the flush for ever. Hence every job must have begun before the listener returns.
//
// RocksDB counts a job as running under the same hold of its mutex in which the job takes its
// request. It signals nothing there, so this polls. A job needs only a thread and that mutex to get
// so far, whereas its next step may be to wait for the very write that has failed.
void FaultRecovery::WaitForFlushesToBegin() {
  rocksdb::DB* const db = db_;
  if (db == nullptr) return;
  for (;; std::this_thread::yield()) {
    const JobCounts flushes = env_.flushes();
    const uint64_t running = IntProperty(*db, rocksdb::DB::Properties::kNumRunningFlushes);
    if (flushes.ended + running < flushes.scheduled) continue;
    if (env_.flushes().scheduled != flushes.scheduled) continue;
    const std::lock_guard lock(cause_mutex_);
    if (!flushes_at_stop_) flushes_at_stop_ = flushes.scheduled;
    return;
  }
}

rocksdb::Status FaultRecovery::ResumeRocksDb(rocksdb::DB& db) {
  std::unique_lock lock(cause_mutex_);
  if (flushes_at_stop_) {
    // If an older job failed during DB::Resume(), that would return without waiting for its own
    // flush, which might then begin too late.
    lock.unlock();
    env_.WaitUntilIdle();
    lock.lock();
    // Another thread can still schedule a flush between the listener's return and the stop. An
    // error is then better than a call that may never return.
    if (env_.flushes().scheduled != flushes_at_stop_) {
      cause_ = rocksdb::Status::IOError("writes cannot resume until the database is opened again",
                                        cause_.ToString());
      LogWarning(cause_.ToString());
      can_resume_ = false;
      return cause_;
    }
    flushes_at_stop_.reset();
  }
  lock.unlock();
  return db.Resume();
}

// The WAL may end in half a record, so nothing can follow in it. DB::Resume() starts another only
// if there is something to flush.
rocksdb::Status FaultRecovery::ResumeWithNewWal(rocksdb::DB& db) {
  rocksdb::FlushOptions at_once;
  at_once.allow_write_stall = true;
  rocksdb::Status status = ResumeRocksDb(db);
  if (status.ok()) status = GiveSomethingToFlush(db);
  if (!status.ok()) return status;
  db.Flush(at_once).PermitUncheckedError();  // It may fail at the old WAL, or not wait.
  return ResumeRocksDb(db);
}

void FaultRecovery::NoteStop(const rocksdb::Status& cause) {
  const std::lock_guard lock(cause_mutex_);
  has_ever_stopped_ = true;
  if (has_stopped_.exchange(true)) return;
  cause_ = cause;
  LogWarning("writes have stopped: " + cause_.ToString());
}

void FaultRecovery::OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/,
                                         rocksdb::Status /*error*/, bool* auto_recovery) {
  *auto_recovery = false;
}

void FaultRecovery::ResumeStopped(rocksdb::DB& db) {
  // Each attempt tries to write out the memory tables, which is too much work for every call.
  constexpr std::chrono::milliseconds kPause(250);
  const std::unique_lock lock(attempt_mutex_, std::try_to_lock);
  if (lock && has_stopped_ && can_resume_ && Clock::now() >= next_attempt_) {
    const std::lock_guard no_writes(wal_mutex_);
    reserve_.ReleaseIfShort();
    if (ResumeWithNewWal(db).ok()) {
      has_stopped_ = false;
      LogInfo("writes have resumed");
    }
    next_attempt_ = Clock::now() + kPause;
  }
  if (has_stopped_) Check(cause());
}

rocksdb::Status FaultRecovery::cause() {
  const std::lock_guard lock(cause_mutex_);
  return cause_;
}

}  // namespace colonnade::rocks
