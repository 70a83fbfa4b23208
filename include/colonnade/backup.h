#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "colonnade/cell.h"

#pragma GCC visibility push(default)

// Backups of an embedded database or of a server's (docs/recovery.md). Database::Backup() takes
// one. A directory holds any number of them, and each table file once.
namespace colonnade {

struct BackupOptions {
  // Once the new backup is whole, only the newest so many are kept. 0 keeps all.
  int keep = 0;
  std::stop_token stop = {};
};

struct BackupInfo {
  int64_t id = 0;  // They count up from 1.
  Timestamp taken = 0;
  int64_t bytes = 0;
  int64_t own_bytes = 0;  // Those that it shares with no older backup in its directory.
};

// The outcome of reading files against their checksums.
struct FileReport {
  int64_t files = 0;
  int64_t bytes = 0;
  std::vector<std::string> faults = {};  // Each names a file.
};

// These three throw kNotADatabase for a directory without backups, and kInUse while one is being
// added to it. They never change it.

// Oldest first.
std::vector<BackupInfo> ListBackups(const std::string& directory);
FileReport VerifyBackups(const std::string& directory);
// Makes `destination` a database. It must be missing, empty, or what an interrupted restore has
// left. Without an id it takes the newest backup. A damaged file is kCorruption, and leaves the
// destination empty.
BackupInfo RestoreBackup(const std::string& directory, const std::string& destination,
                         std::optional<int64_t> id = {});

}  // namespace colonnade

#pragma GCC visibility pop
