#pragma once

#include <cstdint>
#include <string>

#include "engine/rocksdb/record_file.h"

// To sync a file that has grown takes two writes to the disk, one after the other: its bytes, and
// then its size. So a WAL that is synced often has *room* at its end, which is written in advance,
// and its records overwrite that:
//
//   records | zeros to the next sector | a mark | zeros | a mark, in the last sector
//
// The price is that a power cut no longer just shortens the file. Of the sectors that were written
// since the last sync, it may leave any as they were. The marks tell that from damage. Each says
// how much of the file was durable when it was written, and a fault within that much is damage. So
// is one that no unwritten sector explains, and one before the last sector of a file without marks.
namespace colonnade::rocks {

// What a disk writes whole or not at all.
inline constexpr uint64_t kSectorBytes = 512;

// Returns the first offset from `offset` on at which a sector starts.
constexpr uint64_t SectorAtOrAfter(uint64_t offset) {
  return (offset + kSectorBytes - 1) / kSectorBytes * kSectorBytes;
}

// Pads `bytes`, which are to be written at `offset`, up to a sector, and appends a sector with a
// mark.
void AppendMark(std::string& bytes, uint64_t offset, uint64_t durable_bytes);

// Does what WalkRecords() does, for a WAL that may have room. Throws kIoError.
RecordFileEnd WalkWal(const std::string& path);

}  // namespace colonnade::rocks
