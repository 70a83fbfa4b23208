#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/data_type.h"
#include "colonnade/internal/arena.h"
#include "colonnade/stream.h"

#pragma GCC visibility push(default)

namespace colonnade {

__extension__ using Int128 = __int128;

// The number `units` / 10^`scale`.
struct Decimal {
  Int128 units = 0;
  int scale = 0;
};

// A span of time. Months are kept apart, since their length depends on the date.
struct Interval {
  int64_t months = 0;
  int64_t microseconds = 0;
};

// One value, or NULL. It does not know its type, which its column has, and it owns no bytes. Each
// accessor is for the types that its comment names, and for a value that is not NULL.
class Datum {
 public:
  Datum() = default;  // NULL.

  static Datum OfInteger(int64_t number) { return {static_cast<uint64_t>(number), 0}; }
  static Datum OfBoolean(bool truth) { return OfInteger(truth ? 1 : 0); }
  // Returns NULL for a NaN.
  static Datum OfDouble(double number) {
    return __builtin_isnan(number) ? Datum() : Datum(std::bit_cast<uint64_t>(number), 0);
  }
  static Datum OfBytes(std::string_view bytes) {
    return {std::bit_cast<uint64_t>(bytes.data()), bytes.size()};
  }
  static Datum OfDecimal(Decimal number) {
    return {static_cast<uint64_t>(number.units), static_cast<uint64_t>(number.units >> 64),
            static_cast<uint8_t>(number.scale)};
  }
  static Datum OfInterval(Interval span) {
    return {static_cast<uint64_t>(span.microseconds), static_cast<uint64_t>(span.months)};
  }

  bool is_null() const { return is_null_; }
  // An INTEGER. Of a DATE it is the days since 1970, and of either timestamp the microseconds.
  int64_t integer() const { return static_cast<int64_t>(low_); }
  // A BOOLEAN. It is false for NULL.
  bool boolean() const { return low_ != 0; }
  // A DOUBLE.
  double real() const { return std::bit_cast<double>(low_); }
  // TEXT or BYTES.
  std::string_view bytes() const { return {std::bit_cast<const char*>(low_), high_}; }
  // A DECIMAL.
  Decimal decimal() const { return {Int128{static_cast<int64_t>(high_)} << 64 | low_, scale_}; }
  // An INTERVAL.
  Interval interval() const { return {static_cast<int64_t>(high_), integer()}; }

  // Returns the canonical text of a value of that type, as the cell API has it, or "NULL".
  std::string Text(DataType type) const;

 private:
  Datum(uint64_t low, uint64_t high, uint8_t scale = 0)
      : low_(low), high_(high), scale_(scale), is_null_(false) {}

  uint64_t low_ = 0;
  uint64_t high_ = 0;
  uint8_t scale_ = 0;
  bool is_null_ = true;
};

// Some rows, column by column.
struct RowBatch {
  size_t size = 0;
  // Each that is in use has `size` values.
  std::vector<std::vector<Datum>> columns = {};
  // Holds the bytes of its TEXT and BYTES values.
  Arena arena = {};
};

// A column of a result.
struct ResultColumn {
  std::string name = {};
  DataType type = {};

  bool operator==(const ResultColumn&) const = default;
};

// The result of a query in SQL. Its columns are known before its first row.
//
//   for (const RowBatch& batch : rows.batches) {
//     for (const Datum& delay : batch.columns[0]) total += delay.is_null() ? 0 : delay.integer();
//   }
struct Rows {
  std::vector<ResultColumn> columns;
  // None is empty, and each lasts until the next is taken.
  Stream<RowBatch> batches;
};

}  // namespace colonnade

#pragma GCC visibility pop
