#pragma once

#include <rocksdb/status.h>

#include "colonnade/error.h"

namespace colonnade::rocks {

inline void Check(const rocksdb::Status& status) {
  if (status.ok()) return;
  throw Error(status.IsCorruption() ? Code::kCorruption : Code::kIoError, status.ToString());
}

}  // namespace colonnade::rocks
