#include "engine/rocksdb/backup_directory.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <rocksdb/sst_file_reader.h>
#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <filesystem>
#include <functional>

#include "engine/rocksdb/backup_checksums.h"
#include "engine/rocksdb/backup_env.h"
#include "engine/rocksdb/record_file.h"
#include "engine/rocksdb/status.h"
#include "engine/rocksdb/verify_files.h"
#include "engine/rocksdb/wal_room.h"
#include "exec/task.h"
#include "io/file.h"
#include "model/text.h"

namespace colonnade::rocks {
namespace {

namespace fs = std::filesystem;

template <class BackupEngine>
std::unique_ptr<BackupEngine> OpenEngine(const std::string& path, rocksdb::Env& backup_env) {
  BackupEngine* engine = nullptr;
  rocksdb::BackupEngineOptions options(path, &backup_env);
  options.schema_version = 1;  // That is the form of a list that ListedChecksums() reads.
  Check(BackupEngine::Open(options, rocksdb::Env::Default(), &engine));
  return std::unique_ptr<BackupEngine>(engine);
}

// Says how a file fails the checksums within it, or nothing if it has none or passes.
std::string DescribeDamage(const std::string& path) {
  const std::string name = fs::path(path).filename();
  if (IsTableFile(name)) {
    const rocksdb::Status status = VerifyTableFile(path);
    return status.ok() ? "" : fmt::format("{}: {}", path, status.ToString());
  }
  if (!IsWal(name) && !IsManifest(name)) return {};
  const RecordFileEnd end = IsWal(name) ? WalkWal(path) : WalkRecords(path);
  if (end.kind != RecordFileEnd::Kind::kDamaged) return {};
  return end.DescribeDamage(path);
}

int64_t TotalBytes(const std::vector<rocksdb::BackupFileInfo>& files) {
  uint64_t bytes = 0;
  for (const rocksdb::BackupFileInfo& file : files) bytes += file.size;
  return static_cast<int64_t>(bytes);
}

}  // namespace

BackupDirectory::BackupDirectory(const std::string& path, MarkedDirectory::Use use)
    : directory_(path, kBackups, use), env_(NewBackupEnv(directory_.path())) {
  assert(use != MarkedDirectory::Use::kRestore);
  directory_.Mark();
  if (use == MarkedDirectory::Use::kRead) {
    if (std::error_code missing; !fs::exists(directory_ / "meta", missing)) {
      throw Error(Code::kFileNotFound, fmt::format("{} has no backup, and no folder meta", path));
    }
    reader_ = OpenEngine<rocksdb::BackupEngineReadOnly>(directory_.path(), *env_);
  } else {
    writer_ = OpenEngine<rocksdb::BackupEngine>(directory_.path(), *env_);
  }
}

const rocksdb::BackupEngineReadOnlyBase& BackupDirectory::engine() const {
  if (reader_) return *reader_;
  return *writer_;
}

std::vector<rocksdb::BackupInfo> BackupDirectory::Details() const {
  std::vector<rocksdb::BackupInfo> backups;
  engine().GetBackupInfo(&backups, /*include_file_details=*/true);
  return backups;
}

std::vector<rocksdb::BackupInfo> BackupDirectory::DetailsOfOwnFiles() const {
  std::vector<rocksdb::BackupInfo> backups = Details();
  std::set<std::string> seen;
  for (rocksdb::BackupInfo& backup : backups) {
    std::erase_if(backup.file_details, [&seen](const rocksdb::BackupFileInfo& file) {
      return !seen.insert(file.relative_filename).second;
    });
  }
  return backups;
}

std::vector<BackupInfo> BackupDirectory::List() const {
  constexpr Timestamp kSecond = 1'000'000'000;
  std::vector<BackupInfo> backups;
  for (const rocksdb::BackupInfo& info : DetailsOfOwnFiles()) {
    backups.push_back({info.backup_id, info.timestamp * kSecond, static_cast<int64_t>(info.size),
                       TotalBytes(info.file_details)});
  }
  return backups;
}

std::set<rocksdb::BackupID> BackupDirectory::Ids() const {
  std::vector<rocksdb::BackupID> unreadable;
  engine().GetCorruptedBackups(&unreadable);
  std::set<rocksdb::BackupID> ids(unreadable.begin(), unreadable.end());
  for (const rocksdb::BackupInfo& backup : Details()) ids.insert(backup.backup_id);
  // A folder without a list of files has lost it, unless that backup was never finished.
  std::error_code missing;
  if (fs::exists(UnfinishedFlag(), missing)) return ids;
  for (const auto& folder : fs::directory_iterator(directory_ / "private", missing)) {
    if (const auto id = ParseInteger(folder.path().filename().string())) ids.insert(*id);
  }
  return ids;
}

rocksdb::BackupID BackupDirectory::Choose(std::optional<int64_t> id) const {
  const std::set<rocksdb::BackupID> ids = Ids();
  if (!id && !ids.empty()) return *ids.rbegin();
  if (id && std::ranges::count(ids, *id) != 0) return *id;
  throw Error(Code::kFileNotFound,
              fmt::format("{} has no backup{}", path(), id ? fmt::format(" {}", *id) : ""));
}

// The first release noted no owner, but a table file names the database that wrote it.
std::string BackupDirectory::OwnerOf(const rocksdb::BackupInfo& backup) const {
  if (!backup.app_metadata.empty()) return backup.app_metadata;
  std::vector<std::string> files = FilesOf(backup.backup_id);
  std::ranges::sort(files, std::greater());  // The names start with the files' numbers.
  for (const std::string& file : files) {
    rocksdb::SstFileReader table{rocksdb::Options()};
    if (!IsTableFile(file) || !table.Open(file).ok()) continue;
    const std::string& writer = table.GetTableProperties()->db_id;
    if (writer != "SST Writer") return writer;  // That is the name in a file that was ingested.
  }
  return {};
}

std::map<rocksdb::BackupID, std::string> BackupDirectory::Owners() const {
  std::map<rocksdb::BackupID, std::string> owners;
  for (const rocksdb::BackupInfo& backup : Details()) owners[backup.backup_id] = OwnerOf(backup);
  return owners;
}

std::string BackupDirectory::ListOfFiles(rocksdb::BackupID id) const {
  return directory_ / fmt::format("meta/{}", id);
}

std::vector<std::string> BackupDirectory::FilesOf(rocksdb::BackupID id) const {
  rocksdb::BackupInfo backup;
  Check(engine().GetBackupInfo(id, &backup, /*include_file_details=*/true));
  std::vector<std::string> paths;
  paths.reserve(backup.file_details.size());
  for (const auto& file : backup.file_details) paths.push_back(directory_ / file.relative_filename);
  return paths;
}

std::string BackupDirectory::FindFault(rocksdb::BackupID id, const std::stop_token& stop) const {
  CheckedFiles files;
  return FindFault(id, stop, files);
}

std::string BackupDirectory::FindFault(rocksdb::BackupID id, const std::stop_token& stop,
                                       CheckedFiles& files) const {
  const std::string list = ListOfFiles(id);
  if (std::error_code missing; !fs::exists(list, missing)) {
    return fmt::format("backup {}: its list of files, {}, is missing", id, list);
  }
  const auto listed_fault = [&](std::string_view fault) {
    return fmt::format("backup {}, whose files {} lists: {}", id, list, fault);
  };
  // This checks the list itself, and that each file is there with its size.
  const rocksdb::Status status = engine().VerifyBackup(id, /*verify_with_checksum=*/false);
  if (!status.ok()) return listed_fault(status.ToString());
  for (const auto& [name, listed_checksum] : ListedChecksums(list)) {
    ThrowIfStopped(stop);
    const std::string path = directory_ / name;
    if (!files.contains(path)) {
      try {
        files[path] = {ChecksumOfFile(path), DescribeDamage(path)};
      } catch (const Error& error) {
        return listed_fault(error.detail());
      }
    }
    const CheckedFile& file = files.at(path);
    if (file.checksum != listed_checksum) {
      return listed_fault(
          fmt::format("{} has the checksum {}, and not {}", path, file.checksum, listed_checksum));
    }
    // A file that matches its listing may have been damaged already when it was copied.
    if (!file.damage.empty()) return fmt::format("backup {}: {}", id, file.damage);
  }
  return {};
}

FileReport BackupDirectory::Verify() const {
  Choose({});  // Throws if there is none, which must not pass for sound.
  FileReport report;
  for (const rocksdb::BackupInfo& backup : DetailsOfOwnFiles()) {
    report.files += std::ssize(backup.file_details);
    report.bytes += TotalBytes(backup.file_details);
  }
  CheckedFiles files;
  for (const rocksdb::BackupID id : Ids()) {
    if (std::string fault = FindFault(id, {}, files); !fault.empty())
      report.faults.push_back(fault);
  }
  return report;
}

void BackupDirectory::Restore(rocksdb::BackupID id, const std::string& store) const {
  // RocksDB reports the first damaged file while its thread is still copying the others, so the
  // restore has an engine of its own, whose end waits for that thread.
  const rocksdb::Status status = OpenEngine<rocksdb::BackupEngineReadOnly>(path(), *env_)
                                     ->RestoreDBFromBackup(id, store, store);
  if (!status.ok()) {
    if (const std::string fault = FindFault(id); !fault.empty()) {
      throw Error(Code::kCorruption, fault);
    }
    Check(status);
  }
  // The restored database may go on adding to these backups.
  rocksdb::BackupInfo backup;
  Check(engine().GetBackupInfo(id, &backup, /*include_file_details=*/true));
  if (const std::string owner = OwnerOf(backup); !owner.empty()) {
    const io::File identity(store + "/IDENTITY", O_WRONLY | O_CREAT | O_TRUNC);
    identity.Write(0, owner);
    identity.Sync();
  }
  io::SyncDirectory(store);
}

rocksdb::BackupID BackupDirectory::Add(rocksdb::DB& db, const std::string& identity,
                                       const std::stop_token& stop) {
  assert(writer_ != nullptr);
  io::File(UnfinishedFlag(), O_WRONLY | O_CREAT).Sync();
  io::SyncDirectory(path());
  const std::stop_callback on_stop(stop, [this] { writer_->StopBackup(); });
  rocksdb::BackupID id = 0;
  const rocksdb::Status status =
      writer_->CreateNewBackupWithMetadata(rocksdb::CreateBackupOptions(), &db, identity, &id);
  if (!status.ok()) ThrowIfStopped(stop);
  Check(status);
  std::error_code ignored;
  fs::remove(UnfinishedFlag(), ignored);
  return id;
}

void BackupDirectory::Reload() {
  assert(writer_ != nullptr);
  writer_ = OpenEngine<rocksdb::BackupEngine>(path(), *env_);
}

void BackupDirectory::Remove(rocksdb::BackupID id) {
  const std::vector<std::string> files = FilesOf(id);
  Delete(id);
  // RocksDB reports only a failure to delete the list, and not those of the files.
  std::set<std::string> still_listed;
  for (const rocksdb::BackupInfo& backup : Details()) {
    for (const auto& file : backup.file_details)
      still_listed.insert(directory_ / file.relative_filename);
  }
  for (const std::string& file : files) {
    if (still_listed.contains(file) || ::unlink(file.c_str()) == 0 || errno == ENOENT) continue;
    io::FailIo("remove", file);
  }
}

void BackupDirectory::RemoveUnreadable() {
  std::vector<rocksdb::BackupID> unreadable;
  engine().GetCorruptedBackups(&unreadable);
  for (const rocksdb::BackupID id : unreadable) Delete(id);
}

void BackupDirectory::Delete(rocksdb::BackupID id) {
  assert(writer_ != nullptr);
  const rocksdb::Status status = writer_->DeleteBackup(id);
  if (status.ok()) return;
  throw Error(Code::kIoError, fmt::format("cannot remove backup {}: {}", id, status.ToString()));
}

}  // namespace colonnade::rocks
