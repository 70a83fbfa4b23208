#include "engine/rocksdb/recovery.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <rocksdb/file_system.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <thread>

#include "engine/rocksdb/status.h"
#include "engine/rocksdb/store.h"
#include "exec/log.h"
#include "model/ordered_bytes.h"

namespace colonnade::rocks {
namespace {

namespace fs = std::filesystem;

// Returns the files of a directory that have the extension, and some bytes.
std::vector<std::string> FilesOf(const fs::path& directory, std::string_view extension) {
  std::vector<std::string> files;
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, gone)) {
    if (entry.path().extension() == extension && entry.file_size(gone) != 0) {
      files.push_back(entry.path());
    }
  }
  return files;
}

// Syncs the logs before it starts another. Otherwise a power cut could take the end of one and
// leave the next, and so undo a deferred commit but not a later one.
class OrderedLogs final : public rocksdb::FileSystemWrapper {
 public:
  OrderedLogs() : FileSystemWrapper(rocksdb::FileSystem::Default()) {}

  const char* Name() const override { return "colonnade.OrderedLogs"; }

  rocksdb::IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                                    std::unique_ptr<rocksdb::FSWritableFile>* file,
                                    rocksdb::IODebugContext* debug) override {
    if (path.ends_with(".log")) {
      for (const std::string& log : FilesOf(fs::path(path).parent_path(), ".log")) {
        if (const int cause = Sync(log); cause != 0 && cause != ENOENT) {
          return rocksdb::IOStatus::IOError("While syncing " + log, std::strerror(cause));
        }
      }
    }
    return target()->NewWritableFile(path, options, file, debug);
  }

 private:
  static int Sync(const std::string& path) {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return errno;
    const int cause = ::fdatasync(descriptor) == 0 ? 0 : errno;
    ::close(descriptor);
    return cause;
  }
};

rocksdb::Env* EnvWithOrderedLogs() {
  // Never destroyed, since a database in a static variable may use it while the process exits.
  static rocksdb::Env* const env = NewCompositeEnv(std::make_shared<OrderedLogs>()).release();
  return env;
}

// RocksDB does not say which file it has found damaged, but only a log can be skipped.
bool OpensWithLessOfItsLog(rocksdb::DBOptions options, const std::string& path,
                           const std::vector<rocksdb::ColumnFamilyDescriptor>& families) {
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
  std::vector<rocksdb::ColumnFamilyHandle*> handles;
  rocksdb::DB* db = nullptr;
  if (!rocksdb::DB::OpenForReadOnly(options, path, families, &handles, &db).ok()) return false;
  for (auto* handle : handles) db->DestroyColumnFamilyHandle(handle).PermitUncheckedError();
  delete db;
  return true;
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

rocksdb::Status GiveSomethingToFlush(rocksdb::DB& db) {
  rocksdb::WriteOptions unlogged;
  unlogged.disableWAL = true;
  return db.Delete(unlogged, StoredKey(kEngineSpace, EncodePart("unused")));
}

std::unique_ptr<rocksdb::DB> OpenWithoutLoss(
    rocksdb::DBOptions options, const std::string& path,
    const std::vector<rocksdb::ColumnFamilyDescriptor>& families,
    std::vector<rocksdb::ColumnFamilyHandle*>& handles, bool salvage) {
  const std::vector<std::string> logs = FilesOf(path, ".log");
  if (std::error_code error;
      !fs::exists(path + "/CURRENT", error) && !(logs.empty() && FilesOf(path, ".sst").empty())) {
    throw Error(Code::kCorruption, fmt::format("{}/CURRENT is missing: restore a backup", path));
  }
  options.env = EnvWithOrderedLogs();
  options.wal_recovery_mode = salvage ? rocksdb::WALRecoveryMode::kPointInTimeRecovery
                                      : rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  rocksdb::DB* db = nullptr;
  const rocksdb::Status status = rocksdb::DB::Open(options, path, families, &handles, &db);
  if (status.IsCorruption() && OpensWithLessOfItsLog(options, path, families)) {
    throw Error(Code::kCorruption,
                fmt::format("the log {} is damaged ({}): restore a backup, or give up the commits "
                            "from the damage on with `colonnade verify --salvage`",
                            fmt::join(logs, " or "), status.ToString()));
  }
  Check(status);
  return std::unique_ptr<rocksdb::DB>(db);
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
  if (!can_ingest()) return false;
  Check(db.IngestExternalFiles(files));
  return true;
}

void FaultRecovery::OnBackgroundError(rocksdb::BackgroundErrorReason /*reason*/,
                                      rocksdb::Status* error) {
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
