#pragma once

#include <string>

#include "engine/engine.h"
#include "engine/rocksdb/staged_writes.h"
#include "engine/rocksdb/store.h"

// The two ways to commit. Both are atomic across spaces, for readers and across a crash.
namespace colonnade::rocks {

// Through the log and the memory table. Commits that arrive together share one sync of the log.
void CommitAsBatch(const Store& store, StagedWrites& staged, Durability durability);

// As sorted files, which are written beneath the name `file_prefix` and then moved into the store.
// Always durable. Several times faster for large commits. Returns false, with nothing committed, if
// the store takes no files.
bool CommitAsFiles(const Store& store, StagedWrites& staged, const std::string& file_prefix);

}  // namespace colonnade::rocks
