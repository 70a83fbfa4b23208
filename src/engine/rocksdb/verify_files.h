#pragma once

#include <stop_token>

#include "colonnade/backup.h"
#include "engine/rocksdb/store.h"

namespace colonnade::rocks {

// As Database::VerifyFiles().
FileReport VerifyTableFiles(const Store& store, const std::stop_token& stop);

}  // namespace colonnade::rocks
