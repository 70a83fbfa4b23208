#pragma once

#include <rocksdb/db.h>

#include <span>

// While it heeds range tombstones, an iterator of RocksDB before 8.5.3 drops the error of a file
// that it cannot enter, and goes on without the rest of that level. So reads ignore them, which is
// right because only a dropped space is given one. But the first release also erased large rows
// with them, so its stores must be rid of theirs once.
namespace colonnade::rocks {

// Compacts away every range tombstone, with what it covers. It can be interrupted at any point.
// REQUIRES: no snapshot is open.
void CompactRangeTombstones(rocksdb::DB& db,
                            std::span<rocksdb::ColumnFamilyHandle* const> families);

}  // namespace colonnade::rocks
