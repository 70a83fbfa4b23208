#include "engine/rocksdb/backups.h"

#include <fmt/core.h>
#include <rocksdb/utilities/backup_engine.h>
#include <rocksdb/utilities/stackable_db.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "engine/rocksdb/marked_directory.h"
#include "engine/rocksdb/status.h"
#include "exec/task.h"

namespace colonnade {
namespace rocks {
namespace {

using Use = MarkedDirectory::Use;

// A store whose list of files is of one moment.
class SteadyListing final : public rocksdb::StackableDB {
 public:
  explicit SteadyListing(const Store& store)
      : StackableDB(std::shared_ptr<rocksdb::DB>(&store.db(), [](rocksdb::DB* /*borrowed*/) {})),
        store_(store) {}

  rocksdb::Status GetLiveFilesStorageInfo(
      const rocksdb::LiveFilesStorageInfoOptions& options,
      std::vector<rocksdb::LiveFileStorageInfo>* files) override {
    const std::lock_guard alone(store_.unlogged_changes());
    return StackableDB::GetLiveFilesStorageInfo(options, files);
  }

 private:
  const Store& store_;
};

template <class BackupEngine>
std::unique_ptr<BackupEngine> Open(const MarkedDirectory& directory) {
  BackupEngine* engine = nullptr;
  Check(BackupEngine::Open(rocksdb::BackupEngineOptions(directory.path()), rocksdb::Env::Default(),
                           &engine));
  return std::unique_ptr<BackupEngine>(engine);
}

// A directory of backups, open for reading.
struct Shelf {
  explicit Shelf(const std::string& path) : directory(path, kBackups, Use::kRead) {}

  // Those that lack a file, or whose list of files is damaged.
  std::vector<rocksdb::BackupID> Broken() const {
    std::vector<rocksdb::BackupID> ids;
    engine->GetCorruptedBackups(&ids);
    return ids;
  }

  // Nothing writes to `store` once this returns. RocksDB reports the first damaged file while its
  // thread is still copying the others, so the restore has an engine of its own, whose end waits.
  rocksdb::Status Restore(rocksdb::BackupID id, const std::string& store) const {
    return Open<rocksdb::BackupEngineReadOnly>(directory)->RestoreDBFromBackup(id, store, store);
  }

  const MarkedDirectory directory;
  const std::unique_ptr<rocksdb::BackupEngineReadOnly> engine =
      Open<rocksdb::BackupEngineReadOnly>(directory);
};

// Also counts the distinct files in `totals`.
std::vector<BackupInfo> List(const rocksdb::BackupEngineReadOnlyBase& engine,
                             FileReport* totals = nullptr) {
  constexpr Timestamp kSecond = 1'000'000'000;
  std::vector<rocksdb::BackupInfo> stored;
  engine.GetBackupInfo(&stored, /*include_file_details=*/true);
  std::vector<BackupInfo> backups;
  std::set<std::string> seen;
  for (const rocksdb::BackupInfo& info : stored) {
    BackupInfo backup{info.backup_id, info.timestamp * kSecond, static_cast<int64_t>(info.size)};
    for (const rocksdb::BackupFileInfo& file : info.file_details) {
      if (seen.insert(file.relative_filename).second) {
        backup.own_bytes += static_cast<int64_t>(file.size);
      }
    }
    backups.push_back(backup);
    if (totals != nullptr) *totals = {std::ssize(seen), totals->bytes + backup.own_bytes};
  }
  return backups;
}

}  // namespace

BackupInfo AddBackup(const Store& store, const std::string& directory,
                     const BackupOptions& options) {
  if (options.keep < 0) throw Error(Code::kInvalidArgument, "the number to keep is negative");
  ThrowIfStopped(options.stop);
  const MarkedDirectory backups(directory, kBackups, Use::kWrite);
  const auto engine = Open<rocksdb::BackupEngine>(backups);
  const std::stop_callback on_stop(options.stop, [&engine] { engine->StopBackup(); });
  // The log is copied rather than flushed, so a database that cannot be written can be saved.
  SteadyListing db(store);
  const rocksdb::Status status = engine->CreateNewBackup(rocksdb::CreateBackupOptions(), &db);
  if (!status.ok()) ThrowIfStopped(options.stop);
  Check(status);
  const BackupInfo added = List(*engine).back();
  if (options.keep != 0) Check(engine->PurgeOldBackups(options.keep));
  return added;
}

}  // namespace rocks

std::vector<BackupInfo> ListBackups(const std::string& directory) {
  return rocks::List(*rocks::Shelf(directory).engine);
}

FileReport VerifyBackups(const std::string& directory) {
  const rocks::Shelf shelf(directory);
  FileReport report;
  std::vector<rocksdb::BackupID> ids = shelf.Broken();
  for (const BackupInfo& backup : rocks::List(*shelf.engine, &report)) ids.push_back(backup.id);
  for (const rocksdb::BackupID id : ids) {
    const rocksdb::Status status = shelf.engine->VerifyBackup(id, /*verify_with_checksum=*/true);
    if (!status.ok()) report.faults.push_back(fmt::format("backup {}: {}", id, status.ToString()));
  }
  return report;
}

BackupInfo RestoreBackup(const std::string& directory, const std::string& destination,
                         std::optional<int64_t> id) {
  const rocks::Shelf shelf(directory);
  const std::vector<BackupInfo> backups = rocks::List(*shelf.engine);
  // If the newest is broken, that is an error, and no reason to take an older one.
  std::vector<rocksdb::BackupID> ids = shelf.Broken();
  for (const BackupInfo& backup : backups) ids.push_back(backup.id);
  if (!id && !ids.empty()) id = std::ranges::max(ids);
  if (!id || std::ranges::count(ids, *id) == 0) {
    throw Error(Code::kFileNotFound,
                fmt::format("{} has no backup{}", directory, id ? fmt::format(" {}", *id) : ""));
  }
  const rocks::MarkedDirectory target(destination, rocks::kDatabase, rocks::Use::kFill);
  const std::string store = target / rocks::kStoreFolder;
  const auto chosen = static_cast<rocksdb::BackupID>(*id);
  const rocksdb::Status status = shelf.Restore(chosen, store);
  if (std::error_code ignored; !status.ok()) std::filesystem::remove_all(store, ignored);
  if (status.IsCorruption()) {  // This names the file.
    rocks::Check(shelf.engine->VerifyBackup(chosen, /*verify_with_checksum=*/true));
  }
  rocks::Check(status);
  target.Mark();
  return *std::ranges::find(backups, *id, &BackupInfo::id);
}

}  // namespace colonnade
