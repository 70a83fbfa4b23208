#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "colonnade/cell.h"
#include "colonnade/schema.h"

namespace colonnade {

// What a value written to a counter means.
struct CounterChange {
  bool is_set = false;
  int64_t amount = 0;
};

// "5", "+5" and "-5" add, and "=5" sets. Returns nullopt unless the number is decimal and fits in
// 64 bits.
std::optional<CounterChange> ParseCounterChange(std::string_view value);

// Adds as counters, sums and increments do, which wrap around.
inline int64_t WrappingSum(int64_t left, int64_t right) {
  return static_cast<int64_t>(static_cast<uint64_t>(left) + static_cast<uint64_t>(right));
}

// The value of an aggregate, or of Bigtable's increments: 8 bytes, the most significant first.
std::string EncodeBigEndian(int64_t number);
// Returns nullopt unless there are 8 bytes.
std::optional<int64_t> DecodeBigEndian(std::string_view bytes);

// Returns whether a mutation of this kind stores a version, and so needs its value.
inline bool StoresVersion(CellKind kind) {
  return kind == CellKind::kInsert || kind == CellKind::kAggregate;
}
// Returns whether the value is part of a mutation of this kind.
inline bool HasValue(CellKind kind) {
  return StoresVersion(kind) || kind == CellKind::kEraseVersions;
}

// Returns whether a mutation's timestamp is a time, and not one of the two that stand for none.
inline bool NamesTime(Timestamp timestamp) {
  return timestamp != kAutoTimestamp && timestamp != kCommitTimestamp;
}

// Throws kBadKey unless the mutation can be applied, or kLimitExceeded if it is too large.
// `family` is the one that it names, or null if the table has none such.
void CheckMutation(const CellView& cell, const Family* family);

// Returns what the cell of a family with a type holds for any spelling of a value, or nullopt for
// one of NULL. A counter's change stays as it is. Throws kBadValue, naming the row, the column and
// its type.
std::optional<std::string> StoredTextOf(const Family& column, std::string_view text,
                                        std::string_view row);

}  // namespace colonnade
