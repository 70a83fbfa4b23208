#pragma once

#include <rocksdb/status.h>

#include <string>

#include "colonnade/error.h"

namespace colonnade::rocks {

// Throws a failure of RocksDB as kCorruption or kIoError.
inline void Check(const rocksdb::Status& status) {
  if (status.ok()) return;
  std::string text = status.ToString();
  // For a table file that is missing, RocksDB also tries LevelDB's extension, and reports that.
  if (const size_t extension = text.find(".ldb:"); extension != std::string::npos) {
    text.replace(extension, 4, ".sst");
  }
  throw Error(status.IsCorruption() ? Code::kCorruption : Code::kIoError, text);
}

}  // namespace colonnade::rocks
