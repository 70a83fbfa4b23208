#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "colonnade/cell.h"
#include "engine/engine.h"
#include "model/ordered_bytes.h"
#include "table/catalog/layout.h"

// How cells are stored in their group's space (docs/format.md):
//
//   key:    part(row) family-id part(qualifier) [timestamp]
//   value:  flags [timestamp] [revision] bytes
//
// The timestamp is in one place or the other, as FamilyLayout::timestamp_in_value says. The
// revision is left out when it equals the timestamp.
namespace colonnade {

inline constexpr size_t kTimestampBytes = 8;
// The most bytes that a value's flags, timestamp and revision take. They tell one write of a key
// from every other.
inline constexpr size_t kMaxHeaderBytes = 1 + 2 * kTimestampBytes;
inline constexpr uint8_t kHasRevision = 1;

// A version as it is stored. The value of a counter is an encoded CounterState.
struct StoredVersion {
  Timestamp timestamp = 0;
  Timestamp revision = 0;
  std::string_view value = {};
};

// Returns the prefix of the keys of one family in a row.
inline std::string FamilyKey(std::string_view row_part, uint8_t family) {
  return std::string(row_part) + static_cast<char>(family);
}
// Returns the prefix of the keys of one column's versions.
inline std::string ColumnKey(std::string_view row_part, uint8_t family,
                             std::string_view qualifier) {
  std::string key = FamilyKey(row_part, family);
  AppendPart(key, qualifier);
  return key;
}

// Appends a timestamp so that keys sort in the given order of time.
inline void AppendTimestamp(std::string& key, Timestamp timestamp, bool oldest_first) {
  AppendInt64(key, oldest_first ? timestamp : ~timestamp);
}
// Removes from the front of `key` what AppendTimestamp() has appended, and returns the timestamp.
inline Timestamp ConsumeTimestamp(std::string_view& key, bool oldest_first) {
  const int64_t stored = ConsumeInt64(key);
  return oldest_first ? stored : ~stored;
}

// Turns a column's key into that of one of its versions.
inline void AppendVersion(std::string& key, const FamilyLayout& family, Timestamp timestamp) {
  if (!family.timestamp_in_value) AppendTimestamp(key, timestamp, family.oldest_first);
}

// Returns the encoded row with which a cell's key starts.
inline std::string_view RowPartOf(std::string_view key) { return key.substr(0, PartSize(key)); }
// Returns the row with which a cell's key starts.
inline std::string RowOf(std::string_view key) {
  std::string scratch;
  return std::string(ConsumePart(key, scratch));
}
// Returns the id of the family in a cell's key.
inline uint8_t FamilyIdOf(std::string_view key) {
  key.remove_prefix(PartSize(key));
  return ConsumeByte(key);
}
// Returns a cell's key without its timestamp, if it has one.
inline std::string_view ColumnKeyOf(const FamilyLayout& family, std::string_view key) {
  return family.timestamp_in_value ? key : key.substr(0, key.size() - kTimestampBytes);
}

// Returns the version that a stored key and value hold. It views `value`.
inline StoredVersion DecodeVersion(const FamilyLayout& family, std::string_view key,
                                   std::string_view value) {
  const uint8_t flags = ConsumeByte(value);
  key.remove_prefix(ColumnKeyOf(family, key).size());
  const Timestamp timestamp =
      family.timestamp_in_value ? ConsumeInt64(value) : ConsumeTimestamp(key, family.oldest_first);
  const Timestamp revision = (flags & kHasRevision) != 0 ? ConsumeInt64(value) : timestamp;
  return {timestamp, revision, value};
}

// Stores a version, without its index entries. Unless it is a counter's, the version's
// value must last until the transaction has ended.
void PutVersion(SpaceWriter& out, const FamilyLayout& family, std::string_view key,
                const StoredVersion& version);

// The stored value of a counter.
struct CounterState {
  int64_t total = 0;
  Timestamp last_set = 0;  // Increments before this do not count.

  std::string Encode() const;
  static CounterState Decode(std::string_view bytes);
};

// Returns a version's value as users see it. A counter's total is written into `scratch`.
inline std::string_view ValueAsRead(const FamilyLayout& family, const StoredVersion& version,
                                    std::string& scratch) {
  if (!family.is_counter) return version.value;
  scratch = std::to_string(CounterState::Decode(version.value).total);
  return scratch;
}

}  // namespace colonnade
