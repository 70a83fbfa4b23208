#pragma once

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <cstdint>
#include <memory>

namespace colonnade::rocks {

// How many background jobs of one kind RocksDB has asked for, and how many of those are over.
struct JobCounts {
  uint64_t scheduled = 0;
  uint64_t ended = 0;  // Those that were cancelled count too.
};

// What RocksDB runs on: a file system, and threads for flushes and compactions that serve one store
// and end with this object. RocksDB's own threads belong to the whole process, and a child of
// fork() would wait for them for ever. Thread-safe.
class StoreEnv : public rocksdb::EnvWrapper {
 public:
  using EnvWrapper::EnvWrapper;

  // Returns the counts of the flushes, both as of one moment.
  virtual JobCounts flushes() const = 0;
  // Waits until no job is queued or running. REQUIRES: RocksDB schedules no more meanwhile.
  virtual void WaitUntilIdle() = 0;
};

// Returns an environment for one store, whose file system is `files`.
std::unique_ptr<StoreEnv> NewStoreEnv(std::shared_ptr<rocksdb::FileSystem> files);

// RocksDB has one more thread, a timer for the whole process, which runs while any store is open.
// A child of fork() lacks it, and would hang in exit() at the timer's destructor. This has such a
// child flush its streams and end just before that, without the exit handlers that were registered
// even earlier. REQUIRES: a store has been opened, so that the timer exists.
void LetChildrenExit();

}  // namespace colonnade::rocks
