#pragma once

#include <rocksdb/env.h>

#include <memory>
#include <string>

namespace colonnade::rocks {

// Returns a logger that appends RocksDB's messages to the file LOG in the directory `store`. Before
// that would pass 1 MiB it replaces LOG.old, so the two never take more than 2 MiB.
//
// RocksDB's own logger will not do: where RocksDB has its assertions, as in Debian, a message after
// a failed write ends the process, and it would use up the room that DiskReserve releases. This one
// drops the messages that fail or find the disk nearly full, and later says how many they were.
std::shared_ptr<rocksdb::Logger> NewInfoLog(const std::string& store);

// Returns a logger that drops every message.
std::shared_ptr<rocksdb::Logger> NewSilentLog();

}  // namespace colonnade::rocks
