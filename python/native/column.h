#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace colonnade::python {

enum class ColumnType : uint8_t {
  kText,
  kBytes,
  kBoolean,
  kInteger,
  kReal,
  kNumber,  // Integers, until one value is not, and from then on kReal.
};

// Values of one type, any of which may be missing, laid out as Apache Arrow has them.
class Column {
 public:
  Column(std::string name, ColumnType type) : name_(std::move(name)), type_(type) {}

  const std::string& name() const { return name_; }
  ColumnType type() const { return type_; }
  size_t size() const { return size_; }
  size_t missing() const { return missing_; }

  // Appends missing values until it has so many.
  void PadTo(size_t size);
  // Appends the value that a cell's text stands for. Throws kBadValue if it is none of the type's.
  void Append(std::string_view text);
  void AppendInteger(int64_t number);

  // Arrow's buffers, in its order.
  std::vector<const void*> Buffers() const;

  bool Has(size_t row) const { return BitAt(present_, row); }
  // Each is for its types.
  std::string_view BytesAt(size_t row) const {
    return std::string_view(bytes_).substr(offsets_[row], offsets_[row + 1] - offsets_[row]);
  }
  bool BooleanAt(size_t row) const { return BitAt(truths_, row); }
  int64_t IntegerAt(size_t row) const { return integers_[row]; }
  double RealAt(size_t row) const { return reals_[row]; }

 private:
  using Bits = std::vector<uint8_t>;

  static bool BitAt(const Bits& bits, size_t at) { return (bits[at / 8] >> at % 8 & 1) != 0; }
  void AppendBit(Bits& bits, bool bit) const;
  void AppendNumber(std::string_view text);
  void EndValue(bool is_present);
  [[noreturn]] void Refuse(std::string_view text, std::string_view problem) const;

  std::string name_;
  ColumnType type_;
  size_t size_ = 0;
  size_t missing_ = 0;
  Bits present_;
  Bits truths_;
  std::vector<int32_t> offsets_ = {0};
  std::string bytes_;
  std::vector<int64_t> integers_;
  std::vector<double> reals_;
};

// Some rows of a result. Its columns all have that many values.
struct Batch {
  size_t rows = 0;
  std::vector<Column> columns = {};
};

}  // namespace colonnade::python
