#include "engine/rocksdb/recovery.h"

#include <thread>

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

// The log may end in half a record, so nothing can follow in it. Resume() starts another only if
// there is something to flush.
rocksdb::Status ResumeWithNewLog(rocksdb::DB& db) {
  rocksdb::FlushOptions at_once;
  at_once.allow_write_stall = true;
  rocksdb::Status status = db.Resume();
  if (status.ok()) status = GiveSomethingToFlush(db);
  if (!status.ok()) return status;
  db.Flush(at_once).PermitUncheckedError();  // It may fail at the old log, or not wait.
  return db.Resume();
}

}  // namespace

void FaultRecovery::StopForGood(const rocksdb::Status& cause) {
  NoteStop(cause);
  const std::lock_guard lock(attempt_mutex_);
  next_attempt_ = Clock::time_point::max();
}

rocksdb::Status FaultRecovery::Write(rocksdb::DB& db, rocksdb::WriteBatch& batch, bool sync) {
  rocksdb::WriteOptions options;
  options.sync = sync;
  const std::shared_lock lock(log_mutex_);
  rocksdb::Status status = has_stopped_ ? cause() : db.Write(options, &batch);
  if (status.IsIOError()) NoteStop(status);  // The listener may have heard of it during an attempt.
  return status;
}

bool FaultRecovery::Ingest(rocksdb::DB& db,
                           const std::vector<rocksdb::IngestExternalFileArg>& files) {
  const std::shared_lock lock(log_mutex_);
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
  // RocksDB stops when this returns. A flush that it has scheduled and not begun by then is never
  // scheduled again, and Resume() would wait for it for ever.
  constexpr std::chrono::milliseconds kTimeToBegin(50);
  std::this_thread::sleep_for(kTimeToBegin);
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
  if (lock && has_stopped_ && Clock::now() >= next_attempt_) {
    const std::lock_guard no_writes(log_mutex_);
    reserve_.ReleaseIfShort();
    if (ResumeWithNewLog(db).ok()) {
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
