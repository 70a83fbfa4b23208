#pragma once

#include <string>

#include "engine/engine.h"
#include "engine/rocksdb/staged_writes.h"
#include "engine/rocksdb/store.h"

// The two ways to commit. Both are atomic across spaces, for readers and across a crash.
namespace colonnade::rocks {

// Commits through the WAL and the memtable. Commits that arrive together share one sync of the WAL.
void CommitAsBatch(const Store& store, StagedWrites& staged, Durability durability);

// Commits as sorted table files, which are written beneath the name `file_prefix` and then
// ingested. This is always durable, and several times faster for large commits. Returns false, with
// nothing committed, if the store takes no files.
bool CommitAsFiles(const Store& store, StagedWrites& staged, const std::string& file_prefix);

}  // namespace colonnade::rocks
