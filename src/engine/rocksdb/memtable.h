#pragma once

#include <rocksdb/memtablerep.h>

#include <memory>

namespace colonnade::rocks {

// Returns a factory of memtables that keep their entries in an EntryTree. They need the bytewise
// comparator, and take no concurrent writes.
std::shared_ptr<rocksdb::MemTableRepFactory> NewMemtableFactory();

}  // namespace colonnade::rocks
