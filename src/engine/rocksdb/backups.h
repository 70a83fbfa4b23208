#pragma once

#include <string>

#include "colonnade/backup.h"
#include "engine/rocksdb/store.h"

namespace colonnade::rocks {

// As Database::Backup(). The functions of colonnade/backup.h are defined beside it.
BackupInfo AddBackup(const Store& store, const std::string& directory,
                     const BackupOptions& options);

}  // namespace colonnade::rocks
