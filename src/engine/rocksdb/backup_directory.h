#pragma once

#include <rocksdb/utilities/backup_engine.h>

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "colonnade/backup.h"
#include "engine/rocksdb/marked_directory.h"

namespace colonnade::rocks {

// A locked directory of RocksDB's backups, with the checks that RocksDB leaves out: it passes over
// a backup whose list of files is gone, and does not look into the files that it copies.
class BackupDirectory {
 public:
  // `use` is kRead or kWrite. Only the second allows the functions that are not const.
  BackupDirectory(const std::string& path, MarkedDirectory::Use use);

  const std::string& path() const { return directory_.path(); }

  // Describes the backups whose lists of files can be read, oldest first.
  std::vector<BackupInfo> List() const;
  // Returns for each of those the identity of its database. The first release noted none, so it is
  // empty for a backup of that release in which no table file names one either.
  std::map<rocksdb::BackupID, std::string> Owners() const;
  // Returns `id`, or without one the newest backup's, even if that is damaged. Throws
  // kFileNotFound.
  rocksdb::BackupID Choose(std::optional<int64_t> id) const;

  // As VerifyBackups().
  FileReport Verify() const;
  // Reads all of a backup. Says what is wrong with it, naming the file, or nothing if it is sound.
  std::string FindFault(rocksdb::BackupID id, const std::stop_token& stop = {}) const;
  // Returns their paths.
  std::vector<std::string> FilesOf(rocksdb::BackupID id) const;

  // Fills the folder `store`. Throws kCorruption, naming the file, if the backup is damaged.
  void Restore(rocksdb::BackupID id, const std::string& store) const;

  rocksdb::BackupID Add(rocksdb::DB& db, const std::string& identity, const std::stop_token& stop);
  // Learns of files that have been replaced.
  void Reload();
  // Failures are ignored.
  void Remove(rocksdb::BackupID id);
  // Removes those whose lists of files cannot be read, which RocksDB would keep for ever.
  void RemoveUnreadable();

 private:
  const rocksdb::BackupEngineReadOnlyBase& engine() const;
  std::vector<rocksdb::BackupInfo> Details() const;
  // Those of all backups, the damaged ones included.
  std::set<rocksdb::BackupID> Ids() const;
  std::string OwnerOf(const rocksdb::BackupInfo& backup) const;
  std::string ListOfFiles(rocksdb::BackupID id) const;
  std::string UnfinishedFlag() const { return directory_ / "UNFINISHED"; }

  MarkedDirectory directory_;
  const std::unique_ptr<rocksdb::Env> env_;
  // One of the two is set.
  std::unique_ptr<rocksdb::BackupEngineReadOnly> reader_;
  std::unique_ptr<rocksdb::BackupEngine> writer_;
};

}  // namespace colonnade::rocks
