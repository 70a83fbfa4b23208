#include "engine/rocksdb/backups.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <rocksdb/utilities/stackable_db.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "engine/rocksdb/backup_directory.h"
#include "engine/rocksdb/compat.h"
#include "engine/rocksdb/record_file.h"
#include "engine/rocksdb/status.h"
#include "engine/rocksdb/verify_files.h"
#include "exec/log.h"
#include "exec/task.h"
#include "io/file.h"

namespace colonnade {
namespace rocks {
namespace {

namespace fs = std::filesystem;
using Use = MarkedDirectory::Use;

// A store whose list of files is whole, and of one moment.
class ConsistentListingDb final : public rocksdb::StackableDB {
 public:
  explicit ConsistentListingDb(const Store& store)
      : StackableDB(std::shared_ptr<rocksdb::DB>(&store.db(), [](rocksdb::DB* /*borrowed*/) {})),
        store_(store) {}

  rocksdb::Status GetLiveFilesStorageInfo(
      const rocksdb::LiveFilesStorageInfoOptions& options,
      std::vector<rocksdb::LiveFileStorageInfo>* files) override {
    const std::lock_guard alone(store_.unlogged_changes());
    rocksdb::Status status = StackableDB::GetLiveFilesStorageInfo(options, files);
    if (status.ok() && store_.is_read_only()) status = AddMissingWals(options, *files);
    // A backup takes a size of 0 for no limit, so of a WAL that is empty now it would copy the
    // commits that come meanwhile, without the ingestions between them.
    std::erase_if(*files, [](const rocksdb::LiveFileStorageInfo& file) {
      return file.file_type == rocksdb::kWalFile && file.size == 0;
    });
    return status;
  }

 private:
  // Later releases of RocksDB list no WAL beyond the one that they write to, and so none at all of
  // a database that is open only for reading, although its last commits are nowhere else.
  rocksdb::Status AddMissingWals(const rocksdb::LiveFilesStorageInfoOptions& options,
                                 std::vector<rocksdb::LiveFileStorageInfo>& files) {
    WalFiles wals;
    rocksdb::Status status = GetSortedWalFiles(wals);
    for (const auto& wal : wals) {
      const std::string name = fs::path(wal->PathName()).filename();
      if (std::ranges::count(files, name, &rocksdb::FileStorageInfo::relative_filename) != 0)
        continue;
      rocksdb::LiveFileStorageInfo& file = files.emplace_back();
      file.relative_filename = name;
      file.directory = GetName();
      file.file_number = wal->LogNumber();
      file.file_type = rocksdb::kWalFile;
      file.size = wal->SizeFileBytes();
      if (options.include_checksum_info)
        file.file_checksum_func_name = rocksdb::kUnknownFileChecksumFuncName;
    }
    return status;
  }

  const Store& store_;
};

// Returns the ids of the backups that this database has made, oldest first. Only those may be
// purged. Throws kNameInUse if there are none, and another database has made some.
std::vector<rocksdb::BackupID> OwnBackups(const Store& store, const std::string& identity,
                                          const BackupDirectory& backups) {
  // A restore by the first release gave a new identity, but the table files name the earlier one.
  std::set<std::string> identities = {identity};
  rocksdb::TablePropertiesCollection files;
  store.db().GetPropertiesOfAllTables(&files).PermitUncheckedError();
  for (const auto& [path, properties] : files) identities.insert(properties->db_id);

  std::vector<rocksdb::BackupID> own;
  bool has_others = false;
  for (const auto& [id, owner] : backups.Owners()) {
    if (owner.empty()) continue;
    if (identities.contains(owner)) {
      own.push_back(id);
    } else {
      has_others = true;
    }
  }
  if (!own.empty() || !has_others) return own;
  throw Error(Code::kNameInUse,
              fmt::format("{} holds the backups of another database: name a directory for each",
                          backups.path()));
}

// A table file of the backups is named NUMBER_SESSION_SIZE.sst.
std::string SourceOf(const Store& store, const std::string& copy) {
  const std::string name = fs::path(copy).filename();
  return fmt::format("{}/{}.sst", store.db().GetName(), name.substr(0, name.find('_')));
}

// Replaces a table file of the backups with the store's, which also mends the older backups that
// share it.
void CopyAgain(const Store& store, const std::string& copy) {
  const std::string source = SourceOf(store, copy);
  if (const rocksdb::Status status = VerifyTableFile(source); !status.ok()) {
    throw Error(Code::kCorruption, fmt::format("no backup was made, since {} is damaged: {}",
                                               source, status.ToString()));
  }
  const std::string unfinished = copy + ".tmp";
  try {
    fs::copy_file(source, unfinished, fs::copy_options::overwrite_existing);
    io::File(unfinished, O_RDONLY).Sync();
    fs::rename(unfinished, copy);
  } catch (const fs::filesystem_error& error) {
    io::FailIo("replace", copy, error.code());
  }
  io::SyncDirectory(fs::path(copy).parent_path());
}

// RocksDB would refuse every further backup that shares such a file.
void MendFilesOfTheWrongSize(const Store& store, BackupDirectory& backups) {
  bool has_mended = false;
  for (const BackupInfo& backup : backups.List()) {
    for (const std::string& copy : backups.FilesOf(backup.id)) {
      std::error_code missing;
      const uint64_t size = fs::file_size(SourceOf(store, copy), missing);
      if (!copy.ends_with(fmt::format("_{}.sst", size)) || fs::file_size(copy, missing) == size) {
        continue;
      }
      CopyAgain(store, copy);
      LogWarning(copy + " had the wrong size, and has been copied again");
      has_mended = true;
    }
  }
  if (has_mended) backups.Reload();
}

// RocksDB copies a damaged file as it is, and trusts one that an earlier backup has copied.
void VerifyNewBackup(const Store& store, BackupDirectory& backups, rocksdb::BackupID id,
                     const std::stop_token& stop) {
  std::string fault = backups.FindFault(id, stop);
  if (fault.empty()) return;
  for (const std::string& file : backups.FilesOf(id)) {
    ThrowIfStopped(stop);
    if (IsTableFile(file)) CopyAgain(store, file);
  }
  LogWarning("the table files have been copied again, because of a fault in " + fault);
  backups.Reload();
  fault = backups.FindFault(id, stop);
  if (!fault.empty()) throw Error(Code::kCorruption, "no backup was made: " + fault);
}

// Removes a new backup that has failed its check. The caller reports why it has, so a failure of
// the removal is only logged.
void Discard(BackupDirectory& backups, rocksdb::BackupID id) {
  try {
    backups.Remove(id);
  } catch (const Error& error) {
    LogWarning(
        fmt::format("backup {} has failed, and is not wholly removed: {}", id, error.detail()));
  }
}

}  // namespace

BackupInfo AddBackup(const Store& store, const MarkedDirectory& database,
                     const std::string& directory, const BackupOptions& options) {
  if (options.keep < 0) throw Error(Code::kInvalidArgument, "the number to keep is negative");
  ThrowIfStopped(options.stop);
  BackupDirectory backups(directory, Use::kWrite);
  std::string identity;
  Check(store.db().GetDbIdentity(identity));
  std::vector<rocksdb::BackupID> own = OwnBackups(store, identity, backups);

  const FileRetention keep_sources(store);
  MendFilesOfTheWrongSize(store, backups);
  // The log is copied rather than flushed, so a database that cannot be written can be saved.
  ConsistentListingDb db(store);
  backups.RaiseFormat(database.format());
  const rocksdb::BackupID id = backups.Add(db, identity, options.stop);
  try {
    backups.RaiseFormat(database.format());  // It may have risen during the copy.
    VerifyNewBackup(store, backups, id, options.stop);
  } catch (const Error&) {
    Discard(backups, id);
    throw;
  }
  const BackupInfo added = backups.List().back();
  if (options.keep == 0) return added;
  own.push_back(id);
  try {
    backups.RemoveUnreadable();
    for (int old = 0; old < std::ssize(own) - options.keep; ++old) backups.Remove(own[old]);
  } catch (const Error& error) {
    throw Error(error.code(),
                fmt::format("backup {} was made, but purging the older ones failed: {}", id,
                            error.detail()));
  }
  return added;
}

}  // namespace rocks

std::vector<BackupInfo> ListBackups(const std::string& directory) {
  return rocks::BackupDirectory(directory, rocks::Use::kRead).List();
}

FileReport VerifyBackups(const std::string& directory) {
  return rocks::BackupDirectory(directory, rocks::Use::kRead).Verify();
}

BackupInfo RestoreBackup(const std::string& directory, const std::string& destination,
                         std::optional<int64_t> id) {
  const rocks::BackupDirectory backups(directory, rocks::Use::kRead);
  const rocksdb::BackupID chosen = backups.Choose(id);
  rocks::MarkedDirectory target(destination, rocks::kDatabase, rocks::Use::kRestore);
  try {
    backups.Restore(chosen, target / rocks::kStoreFolder);
    target.RaiseFormat(backups.format());
  } catch (const Error&) {
    target.Abandon();
    throw;
  }
  target.Mark();
  const std::vector<BackupInfo> listed = backups.List();
  return *std::ranges::find(listed, chosen, &BackupInfo::id);
}

}  // namespace colonnade
