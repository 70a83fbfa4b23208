#pragma once

#include <rocksdb/env.h>

#include <memory>
#include <string>

namespace colonnade::rocks {

// Returns what RocksDB reads a directory of backups through. If two backups list a shared file with
// different checksums, Debian's RocksDB fails an assertion and ends the process. So the list that
// disagrees with the file itself is shown to RocksDB as unreadable, which marks only that backup as
// damaged.
std::unique_ptr<rocksdb::Env> NewBackupEnv(const std::string& directory);

}  // namespace colonnade::rocks
