#pragma once

#include <rocksdb/file_system.h>

#include <atomic>
#include <cstdint>
#include <memory>

namespace colonnade::rocks {

// How many bytes of a WAL are records. Its file is longer if it has room (wal_room.h).
using WalSize = std::atomic<uint64_t>;

// Returns a WAL that writes to a new, empty `file`, and keeps room there for as long as it is
// synced in small steps. It keeps `size` up to date.
std::unique_ptr<rocksdb::FSWritableFile> NewWalFile(std::unique_ptr<rocksdb::FSWritableFile> file,
                                                    std::shared_ptr<WalSize> size);

// Returns a reader of the first `size` bytes of `file`, which hides a WAL's room from RocksDB.
std::unique_ptr<rocksdb::FSSequentialFile> FirstBytesOf(
    std::unique_ptr<rocksdb::FSSequentialFile> file, uint64_t size);

}  // namespace colonnade::rocks
