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

// How a file of records ends.
struct RecordFileEnd {
  enum class Kind : uint8_t {
    kWhole,    // With the end of a record.
    kTorn,     // Within a record, as when a crash has cut a write short.
    kDamaged,  // At bytes that no write can have left.
  };

  Kind kind = Kind::kWhole;
  uint64_t sound_bytes = 0;       // The size of the whole records before that.
  std::string_view problem = {};  // Says what the damage is.
};

RecordFileEnd WalkRecords(const std::string& path);

// These take the name of a file in a store, without its directory.
inline bool IsTableFile(std::string_view name) { return name.ends_with(".sst"); }
inline bool IsLog(std::string_view name) { return name.ends_with(".log"); }
inline bool IsManifest(std::string_view name) { return name.starts_with("MANIFEST-"); }

}  // namespace colonnade::rocks
