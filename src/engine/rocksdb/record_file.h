#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// RocksDB keeps its logs and its MANIFEST as records in blocks of 32 KiB:
//
//   masked CRC-32C of type and payload: 4 bytes | payload length: 2 | type: 1 | payload
//
// Its own reader takes several kinds of damage for the torn end that a crash leaves, and drops the
// rest of the file without a word. So the files are walked here before RocksDB reads them.
namespace colonnade::rocks {

inline constexpr size_t kRecordHeaderBytes = 7;

// How a file of records ends.
struct RecordFileEnd {
  enum class Kind : uint8_t {
    kWhole,    // With the end of a record.
    kTorn,     // Within a record, as when a crash has cut a write short.
    kInRoom,   // Where the writes into a WAL's room have ended (wal_room.h).
    kDamaged,  // At bytes that no write can have left.
  };

  Kind kind = Kind::kWhole;
  uint64_t valid_bytes = 0;       // The size of the whole records before that.
  std::string_view problem = {};  // Says what the damage is.
  uint64_t damaged_bytes = 0;     // How far from there on the damage may lie.

  // Returns a sentence about the damage, which names the file at `path`.
  // REQUIRES: `kind` is kDamaged.
  std::string DescribeDamage(const std::string& path) const;
};

// Checks each record of a WAL or a MANIFEST, up to the first that is not whole. Throws kIoError.
RecordFileEnd WalkRecords(const std::string& path);

// Whether a file name is that of a table file.
inline bool IsTableFile(std::string_view name) { return name.ends_with(".sst"); }
// Whether a file name is that of a write-ahead log.
inline bool IsWal(std::string_view name) { return name.ends_with(".log"); }
// Whether a file name, without its directory, is that of a MANIFEST.
inline bool IsManifest(std::string_view name) { return name.starts_with("MANIFEST-"); }

}  // namespace colonnade::rocks
