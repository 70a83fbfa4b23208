#include "engine/rocksdb/backup_env.h"

#include <rocksdb/file_system.h>

#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "engine/rocksdb/backup_checksums.h"

namespace colonnade::rocks {
namespace {

namespace fs = std::filesystem;

// Returns the names of the lists in meta/ that are wrong where they disagree with another.
std::set<std::string> FindWrongLists(const fs::path& directory) {
  std::map<std::string, std::multimap<std::string, std::string>> lists_by_file_and_checksum;
  std::error_code missing;
  for (const fs::directory_entry& list : fs::directory_iterator(directory / "meta", missing)) {
    for (const auto& [file, checksum] : ListedChecksums(list.path())) {
      lists_by_file_and_checksum[file].emplace(checksum, list.path().filename());
    }
  }
  std::set<std::string> wrong;
  for (const auto& [file, lists] : lists_by_file_and_checksum) {
    const bool all_agree = lists.begin()->first == lists.rbegin()->first;
    if (all_agree || !fs::exists(directory / file, missing)) continue;
    const std::string actual = ChecksumOfFile(directory / file);
    for (const auto& [checksum, list] : lists) {
      if (checksum != actual) wrong.insert(list);
    }
  }
  return wrong;
}

class BackupFiles final : public rocksdb::FileSystemWrapper {
 public:
  explicit BackupFiles(std::set<std::string> wrong_lists)
      : FileSystemWrapper(rocksdb::FileSystem::Default()), wrong_lists_(std::move(wrong_lists)) {}

  const char* Name() const override { return "colonnade.BackupFiles"; }

  rocksdb::IOStatus NewSequentialFile(const std::string& path, const rocksdb::FileOptions& options,
                                      std::unique_ptr<rocksdb::FSSequentialFile>* file,
                                      rocksdb::IODebugContext* debug) override {
    if (wrong_lists_.contains(fs::path(path).filename())) {
      return rocksdb::IOStatus::Corruption("the list has a wrong checksum for a file");
    }
    return target()->NewSequentialFile(path, options, file, debug);
  }

 private:
  const std::set<std::string> wrong_lists_;
};

}  // namespace

std::unique_ptr<rocksdb::Env> NewBackupEnv(const std::string& directory) {
  return rocksdb::NewCompositeEnv(std::make_shared<BackupFiles>(FindWrongLists(directory)));
}

}  // namespace colonnade::rocks
