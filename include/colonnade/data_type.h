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
  // No column has one of the remaining kinds.
  kInterval = 10,
  kNull = 11,  // That of a NULL which has met no other type.
  // Untyped text that is ordered as the number which it spells, however long that is. The totals of
  // untyped values are such. Text that spells none comes after all numbers, by its bytes.
  kUntypedNumber = 12,
};

inline constexpr int kMaxDecimalDigits = 38;

// The type of a column or of an expression (docs/sql.md).
struct DataType {
  TypeKind kind = TypeKind::kUntyped;
  // The digits of a DECIMAL, in all and after the point. With a precision of 0, each value keeps
  // the digits that it was given. An untyped number has the scale 1 if it is known to be real.
  uint8_t precision = 0;
  uint8_t scale = 0;

  // Returns its name in SQL, such as "DECIMAL(10, 2)".
  std::string Name() const;

  bool operator==(const DataType&) const = default;
};

// How a cell spells a value. The numbers are stored and sent, and never change.
enum class Encoding : uint8_t {
  kText = 0,  // As CAST reads it.
  // A whole number of such units since 1970.
  kDays = 1,
  kMilliseconds = 2,
  kMicroseconds = 3,
  kUnscaled = 4,  // The units of a DECIMAL in two's complement, most significant byte first.
};

// What the cells of a column stand for.
struct CellType {
  DataType type = {};
  Encoding encoding = Encoding::kText;

  bool operator==(const CellType&) const = default;
};

}  // namespace colonnade

#pragma GCC visibility pop
