#pragma once

#include <stop_token>
#include <string>

#include "colonnade/backup.h"
#include "engine/rocksdb/store.h"

namespace colonnade::rocks {

// The version of RocksDB's block-based format that every table file has.
inline constexpr int kTableFormatVersion = 5;

// Keeps RocksDB from deleting any file of a store for as long as it lives.
class FileRetention {
 public:
  explicit FileRetention(const Store& store);
  FileRetention(const FileRetention&) = delete;
  FileRetention& operator=(const FileRetention&) = delete;
  ~FileRetention();

 private:
  rocksdb::DB& db_;
};

// Reads every block of a table file against its checksum.
rocksdb::Status VerifyTableFile(const std::string& path);

// Throws unless the status is OK. Where RocksDB reports damage without saying in which table file,
// as it does for a footer, the error names those of the store that cannot be opened.
void CheckNamingFile(const rocksdb::Status& status, const std::string& store_path);

// Reads every table file of a store against its checksums. Throws kCancelled when it is stopped.
FileReport VerifyTableFiles(const Store& store, const std::stop_token& stop);

}  // namespace colonnade::rocks
