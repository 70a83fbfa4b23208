#pragma once

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <memory>

namespace colonnade::rocks {

// Returns what RocksDB runs on: `files`, and threads for flushes and compactions that serve one
// store and end with this object. RocksDB's own threads belong to the whole process, and a child
// of fork() would wait for them for ever.
std::unique_ptr<rocksdb::Env> NewStoreEnv(std::shared_ptr<rocksdb::FileSystem> files);

// RocksDB has one more thread, a timer for the whole process, which runs while any store is open.
// A child of fork() lacks it, and would hang in exit() at the timer's destructor. This has such a
// child flush its streams and end just before that, without the exit handlers that were registered
// even earlier. REQUIRES: a store has been opened, so that the timer exists.
void LetChildrenExit();

}  // namespace colonnade::rocks
