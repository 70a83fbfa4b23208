#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "colonnade/arrow_abi.h"
#include "colonnade/hql.h"

#pragma GCC visibility push(default)

// The result of a statement as batches of typed columns, and those as Apache Arrow's C structs.
// Arrow gets the batches' own memory, and no library of Arrow's is needed (docs/library.md).
namespace colonnade::columnar {

// The number of rows in a batch, unless the caller asks for another.
inline constexpr size_t kBatchRows = 16'384;

// The type of a column's values.
enum class ColumnType : uint8_t {
  kText,       // UTF-8, which is Arrow's string.
  kBytes,      // Any bytes, which is Arrow's binary.
  kBoolean,    // Stored as "true" or "false".
  kInteger,    // Arrow's int64.
  kReal,       // Arrow's double.
  kNumber,     // As kInteger so far. A real number makes it kReal, and any other value kText.
  kDecimal,    // Arrow's decimal128. One without a scale of its own gets 18 digits after the point.
  kDate,       // Arrow's date32.
  kTimestamp,  // Arrow's timestamp in microseconds, without a zone.
  kTimestampTz,  // The same, in UTC.
};

// Values of one type, any of which may be missing, laid out as Arrow has them.
class Column {
 public:
  // Makes a column without values.
  Column(std::string name, ColumnType type) : name_(std::move(name)), type_(type) {}
  // Makes a column for the values of a type of SQL. `plain`, which is kText or kBytes, is what text
  // becomes. REQUIRES: a result's column can have that type.
  Column(std::string name, DataType type, ColumnType plain = ColumnType::kText);

  // Returns a column of the same name and type, without values.
  Column Emptied() const;

  const std::string& name() const { return name_; }
  ColumnType type() const { return type_; }
  // Of a kDecimal column, the precision and the scale that Arrow is told.
  DataType decimal_type() const { return decimal_type_; }
  // How many rows it has, with or without a value.
  size_t size() const { return size_; }
  // How many of its rows have no value.
  size_t missing() const { return missing_; }

  // Returns whether a row has a value. REQUIRES: row < size().
  bool Has(size_t row) const {
    assert(row < size_);
    return BitAt(present_, row);
  }
  // Returns a view of a row's value. REQUIRES: Has(row), and the type is kText or kBytes.
  std::string_view BytesAt(size_t row) const {
    assert(Has(row) && holds_bytes());
    return std::string_view(bytes_).substr(offsets_[row], offsets_[row + 1] - offsets_[row]);
  }
  // Returns a row's value. REQUIRES: Has(row), and the type is kBoolean.
  bool BooleanAt(size_t row) const {
    assert(Has(row) && type_ == ColumnType::kBoolean);
    return BitAt(truths_, row);
  }
  // Returns a row's value. REQUIRES: Has(row), and the type is kInteger, kNumber, or one of a date
  // or a time, which is given as Datum::integer() gives it.
  int64_t IntegerAt(size_t row) const {
    assert(Has(row) && (holds_integers() || type_ == ColumnType::kDate));
    return type_ == ColumnType::kDate ? days_[row] : integers_[row];
  }
  // Returns a row's value. REQUIRES: Has(row), and the type is kDecimal.
  Decimal DecimalAt(size_t row) const {
    assert(Has(row) && type_ == ColumnType::kDecimal);
    return decimals_[row];
  }
  // Returns a row's value. REQUIRES: Has(row), and the type is kReal.
  double RealAt(size_t row) const {
    assert(Has(row) && type_ == ColumnType::kReal);
    return reals_[row];
  }
  // Returns Arrow's buffers for the type, in Arrow's order. They last until the column changes.
  // Throws kBadValue if a decimal does not fit decimal_type().
  std::vector<const void*> Buffers() const;

  // Appends the value that a cell's text stands for. Throws kBadValue if it is none of the type's.
  void Append(std::string_view text);
  // Appends a value of the type of SQL that the column was made for, or NULL.
  void Append(const Datum& value);
  // Appends a number. REQUIRES: the type is kInteger or kNumber.
  void AppendInteger(int64_t number);
  // Appends missing values until the column has `size` rows.
  void PadTo(size_t size);

 private:
  using Bits = std::vector<uint8_t>;

  bool holds_bytes() const { return type_ == ColumnType::kText || type_ == ColumnType::kBytes; }
  bool holds_integers() const {
    return type_ == ColumnType::kInteger || type_ == ColumnType::kNumber ||
           type_ >= ColumnType::kTimestamp;
  }
  static bool BitAt(const Bits& bits, size_t at) { return (bits[at / 8] >> at % 8 & 1) != 0; }
  void AppendBit(Bits& bits, bool bit) const;
  bool AppendNumber(std::string_view text);
  void EndValue(bool is_present);
  [[noreturn]] void Refuse(std::string_view text, std::string_view problem) const;

  std::string name_;
  ColumnType type_;
  size_t size_ = 0;
  size_t missing_ = 0;
  // If its values come as untyped text, the type that they have as such. A number keeps its text,
  // in case a later value is none.
  std::optional<ColumnType> untyped_as_;
  Bits present_;
  Bits truths_;
  std::vector<int32_t> offsets_ = {0};
  std::string bytes_;
  std::vector<int64_t> integers_;
  std::vector<double> reals_;
  std::vector<int32_t> days_;
  DataType decimal_type_;
  std::vector<Decimal> decimals_;
  // Of the decimals at the scale of `decimal_type_`, as far as they fit.
  std::vector<Int128> units_;
};

// Some rows of a result.
struct Batch {
  size_t rows = 0;  // The size() of every column.
  std::vector<Column> columns = {};
};

// A batch that no longer changes. It may outlive its reader, and any thread may read it.
using BatchPtr = std::shared_ptr<const Batch>;

// How a Reader types its columns.
struct ReaderOptions {
  // What would be kText is kBytes. Without this, a value that is not UTF-8 is kBadValue.
  bool binary = false;
};

// Reads the result of any statement lazily, as batches. Its `rows` have their own columns and
// types. Cells with headings have the column "row" and one for each selected column, in which the
// fields of an object store keep their Avro types. Other cells have "row", "family", "qualifier",
// "value" and "timestamp". Not thread-safe.
class Reader {
 public:
  // Takes over a result of `database`, where it looks up whether a table is an object store's.
  Reader(const std::shared_ptr<Database>& database, hql::Result result, ReaderOptions options = {});
  Reader(Reader&& other) noexcept;
  Reader& operator=(Reader&& other) noexcept;
  ~Reader();

  // Returns up to `max_rows` rows, fewer if they are large, and none only at the end. A batch has
  // the columns of those before it, and a row query may add more as qualifiers turn up. After a
  // failure, each call throws the same error. REQUIRES: max_rows > 0.
  BatchPtr Next(size_t max_rows = kBatchRows);
  // Whether it is known that no row is left, so that Next() returns at once.
  bool has_ended() const;

  // Fills the batches of one kind of result. It is private to the library.
  class Builder;

 private:
  std::unique_ptr<Builder> builder_;
};

// Returns the names and the types of a batch's columns. The caller releases the schema.
ArrowSchema ToArrowSchema(const Batch& batch);

// Returns a batch as an array of structs, which keeps the batch alive until the caller releases it.
ArrowArray ToArrowArray(const BatchPtr& batch);

// Returns the rest of a result as a stream, which the caller releases. The first batch is read at
// once, and its failure is thrown. It gives the stream its schema, so a later batch with another
// column or type fails, with EIO and a message, as does one that cannot be read.
ArrowArrayStream ToArrowStream(Reader reader);

// Returns a stream of the batches that `next` returns, up to one without rows. The caller releases
// it. `shape` gives only the schema: a batch with other columns fails with EIO and a message, as
// does an exception of `next`. Whichever thread reads the stream calls `next`.
ArrowArrayStream ToArrowStream(BatchPtr shape, std::function<BatchPtr()> next);

}  // namespace colonnade::columnar

#pragma GCC visibility pop
