#pragma once

#include <cstdint>
#include <string>

#pragma GCC visibility push(default)

namespace colonnade {

// The numbers are stored and sent, and never change.
enum class TypeKind : uint8_t {
  kUntyped = 0,  // A family of any bytes, or a string that takes the type of what it meets.
  kText = 1,     // UTF-8, ordered by bytes.
  kBytes = 2,
  kInteger = 3,  // 64 bits.
  kDouble = 4,   // IEEE 754. What would be NaN is NULL.
  kDecimal = 5,  // Exact, with up to kMaxDecimalDigits digits.
  kBoolean = 6,
  kDate = 7,         // In the years 1 to 9999.
  kTimestamp = 8,    // A date and a time of day in no zone, to the microsecond.
  kTimestampTz = 9,  // An instant, to the microsecond.
  // No column has one of the last two kinds.
  kInterval = 10,
  kNull = 11,  // That of a NULL which has met no other type.
};

inline constexpr int kMaxDecimalDigits = 38;

// The type of a column or of an expression (docs/sql.md).
struct DataType {
  TypeKind kind = TypeKind::kUntyped;
  // The digits of a DECIMAL, in all and after the point. With a precision of 0, each value keeps
  // the digits that it was given.
  uint8_t precision = 0;
  uint8_t scale = 0;

  // Returns its name in SQL, such as "DECIMAL(10, 2)".
  std::string Name() const;

  bool operator==(const DataType&) const = default;
};

}  // namespace colonnade

#pragma GCC visibility pop
