#pragma once

#include <string>

#include "colonnade/backup.h"
#include "engine/rocksdb/store.h"

namespace colonnade::rocks {

// Adds a backup of the store in `database` to a directory, as Database::Backup() describes. The
// functions of colonnade/backup.h are defined beside it.
BackupInfo AddBackup(const Store& store, const MarkedDirectory& database,
                     const std::string& directory, const BackupOptions& options);

}  // namespace colonnade::rocks
