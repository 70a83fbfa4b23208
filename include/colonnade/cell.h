#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)

namespace colonnade {

// Nanoseconds since the Unix epoch.
using Timestamp = int64_t;

// Names no time. An insert is stamped when it commits, or later where a version that is dated ahead
// would push it out (docs/data-model.md). A delete erases all that is stored.
inline constexpr Timestamp kAutoTimestamp = std::numeric_limits<Timestamp>::min() + 2;
// Names the time at which the mutation commits, as if the caller had known it.
inline constexpr Timestamp kCommitTimestamp = kAutoTimestamp - 1;

// The longest row key, and the longest qualifier.
inline constexpr size_t kMaxKeyBytes = size_t{1} << 20;
inline constexpr size_t kMaxValueBytes = size_t{256} << 20;

// What a cell does. A delete that names no time erases every version that is stored, and has no
// effect on later writes. One that names a time also leaves a marker, which hides a later insert
// whose timestamp it covers. The numbers are stored and sent, and never change.
enum class CellKind : uint8_t {
  kDeleteRow = 0,      // Every version in the row, up to and including the timestamp.
  kDeleteFamily = 1,   // The same, within one family of the row.
  kDeleteColumn = 2,   // The same, within one column.
  kDeleteVersion = 3,  // The one version of the column that has the timestamp.
  kEraseVersions = 4,  // See EraseVersions(). Only a mutation has it.
  kAggregate = 5,      // See AggregateInto(). Only a mutation has it.
  kInsert = 255,
};

// One version of one column, or one mutation. It owns none of its bytes: whoever hands one out
// says how long they last. Row, qualifier and value may hold any bytes; a row is never empty.
struct CellView {
  std::string_view row = {};
  std::string_view family = {};
  std::string_view qualifier = {};
  std::string_view value = {};
  Timestamp timestamp = kAutoTimestamp;
  CellKind kind = CellKind::kInsert;
  // When the cell was committed; equal to an automatic timestamp. Ignored in a mutation.
  Timestamp revision = 0;

  size_t bytes() const { return row.size() + family.size() + qualifier.size() + value.size(); }
  bool operator==(const CellView&) const = default;
};

// A cell that owns its bytes.
struct Cell {
  std::string row = {};
  std::string family = {};
  std::string qualifier = {};
  std::string value = {};
  Timestamp timestamp = kAutoTimestamp;
  CellKind kind = CellKind::kInsert;
  Timestamp revision = 0;

  static Cell CopyOf(const CellView& cell);
  CellView view() const { return {row, family, qualifier, value, timestamp, kind, revision}; }
  bool operator==(const Cell&) const = default;
};

// The four deletes, as mutations. They view their arguments.

inline CellView DeleteRow(std::string_view row, Timestamp up_to = kAutoTimestamp) {
  return {.row = row, .timestamp = up_to, .kind = CellKind::kDeleteRow};
}

inline CellView DeleteFamily(std::string_view row, std::string_view family,
                             Timestamp up_to = kAutoTimestamp) {
  return {.row = row, .family = family, .timestamp = up_to, .kind = CellKind::kDeleteFamily};
}

inline CellView DeleteColumn(std::string_view row, std::string_view family,
                             std::string_view qualifier, Timestamp up_to = kAutoTimestamp) {
  return {row, family, qualifier, {}, up_to, CellKind::kDeleteColumn};
}

inline CellView DeleteVersion(std::string_view row, std::string_view family,
                              std::string_view qualifier, Timestamp timestamp) {
  return {row, family, qualifier, {}, timestamp, CellKind::kDeleteVersion};
}

// Returns a mutation that erases the versions of a column from `first` up to and including `last`.
// It leaves no marker, and so has no effect on later writes. Its value is `first` in decimal.
Cell EraseVersions(std::string_view row, std::string_view family, std::string_view qualifier,
                   Timestamp first, Timestamp last);

// Returns a mutation that folds `input` into the version with that timestamp, by the family's
// Aggregate. If there is no such version, it becomes one.
Cell AggregateInto(std::string_view row, std::string_view family, std::string_view qualifier,
                   Timestamp timestamp, int64_t input);

}  // namespace colonnade

#pragma GCC visibility pop
