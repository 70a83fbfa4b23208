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
  // Opens and locks a directory. REQUIRES: `use` is kRead or kWrite, and is kWrite if any function
  // that is not const will be called.
  BackupDirectory(const std::string& path, MarkedDirectory::Use use);

  // Returns the directory's absolute path.
  const std::string& path() const { return directory_.path(); }

  // Returns the highest version of the format that any of its backups has had.
  int format() const { return directory_.format(); }
  // Notes that a backup has that version of the format.
  void RaiseFormat(int version) { directory_.RaiseFormat(version); }

  // Describes the backups whose lists of files can be read, oldest first.
  std::vector<BackupInfo> List() const;
  // Returns the identity of the database that made each backup in List(). The first release noted
  // none, so it is empty for a backup of that release in which no table file names one either.
  std::map<rocksdb::BackupID, std::string> Owners() const;
  // Returns `id`, or without one the newest backup's, even if that is damaged. Throws
  // kFileNotFound.
  rocksdb::BackupID Choose(std::optional<int64_t> id) const;

  // Checks every backup as FindFault() does, but each shared file only once. Throws kFileNotFound
  // if there is no backup.
  FileReport Verify() const;
  // Reads all of a backup. Says what is wrong with it, naming the file, or nothing if it is sound.
  std::string FindFault(rocksdb::BackupID id, const std::stop_token& stop = {}) const;
  // Returns the paths of a backup's files. Throws if its list of them cannot be read.
  std::vector<std::string> FilesOf(rocksdb::BackupID id) const;

  // Fills the folder `store`. Throws kCorruption, naming the file, if the backup is damaged.
  void Restore(rocksdb::BackupID id, const std::string& store) const;

  // Copies a database as a new backup whose owner is `identity`, and returns its id. Throws
  // kCancelled when it is stopped.
  rocksdb::BackupID Add(rocksdb::DB& db, const std::string& identity, const std::stop_token& stop);
  // Reads the directory again, to learn of files that have been replaced.
  void Reload();
  // Removes a backup in List(), with the files that no other of those shares. Throws kIoError if
  // any of that fails.
  void Remove(rocksdb::BackupID id);
  // Removes the backups whose lists of files cannot be read, which RocksDB would keep for ever.
  // Throws kIoError.
  void RemoveUnreadable();

 private:
  // What reading one file has shown.
  struct CheckedFile {
    std::string checksum;
    std::string damage;  // How it fails the checksums within it, or empty.
  };
  using CheckedFiles = std::map<std::string, CheckedFile>;  // By path.

  // Does the work of the public FindFault(). It reads only the files that `files` lacks, and adds
  // them to it.
  std::string FindFault(rocksdb::BackupID id, const std::stop_token& stop,
                        CheckedFiles& files) const;
  // Has RocksDB delete a backup, and throws kIoError if it reports a failure.
  void Delete(rocksdb::BackupID id);
  // Returns whichever of `reader_` and `writer_` is set.
  const rocksdb::BackupEngineReadOnlyBase& engine() const;
  // Describes the backups in List(), with their files.
  std::vector<rocksdb::BackupInfo> Details() const;
  // Describes the backups in List(), each with only the files that no older one has.
  std::vector<rocksdb::BackupInfo> DetailsOfOwnFiles() const;
  // Returns the ids of all backups, the damaged ones included.
  std::set<rocksdb::BackupID> Ids() const;
  // Returns the identity of the database that made a backup, or nothing if that is not known.
  std::string OwnerOf(const rocksdb::BackupInfo& backup) const;
  // Returns the path of a backup's list of files.
  std::string ListOfFiles(rocksdb::BackupID id) const;
  // Returns the path of the file which says that the last attempt at a backup did not end.
  std::string UnfinishedFlag() const { return directory_ / "UNFINISHED"; }

  MarkedDirectory directory_;
  const std::unique_ptr<rocksdb::Env> env_;
  // One of the two is set.
  std::unique_ptr<rocksdb::BackupEngineReadOnly> reader_;
  std::unique_ptr<rocksdb::BackupEngine> writer_;
};

}  // namespace colonnade::rocks
