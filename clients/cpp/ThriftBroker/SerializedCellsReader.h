#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "SerializedCellsFlag.h"

namespace Hypertable {

// Reads a CellsSerialized buffer, which must outlive it and what it returns. It never reads past
// the end: a damaged buffer throws SerializedCellsError.
//
//   for (SerializedCellsReader reader(reply); reader.next();) std::puts(reader.row());
class SerializedCellsReader {
 public:
  explicit SerializedCellsReader(std::string_view buffer) : rest_(buffer) {
    const auto version = TakeInteger<int32_t>();
    if (version != SerializedCellsVersion::SCVERSION) {
      throw SerializedCellsError(SerializedCellsError::kVersionMismatch,
                                 "serialized cells of version " + std::to_string(version) +
                                     " cannot be read; the only version is 1");
    }
  }
  SerializedCellsReader(const void* buffer, size_t length)
      : SerializedCellsReader(std::string_view(static_cast<const char*>(buffer), length)) {}

  // Moves to the next cell, or returns false at the terminator.
  bool next() {
    using namespace SerializedCellsFlag;
    if (control_ & EOB) return false;
    control_ = TakeInteger<uint8_t>();
    if (control_ & EOB) return false;

    const bool is_first = row_.empty();
    if (control_ & HAVE_TIMESTAMP) {
      timestamp_ = TakeInteger<int64_t>();
    } else if (control_ & AUTO_TIMESTAMP) {
      timestamp_ = AUTO_ASSIGN;
    }
    if ((control_ & (HAVE_REVISION | REV_IS_TS)) == HAVE_REVISION) Take(sizeof(int64_t));
    if (const std::string_view row = TakeText(); !row.empty()) row_ = row;
    if (row_.empty()) {
      throw SerializedCellsError(SerializedCellsError::kBadFormat,
                                 "the first serialized cell has no row key");
    }
    family_ = TakeText();
    qualifier_ = TakeText();
    value_ = Take(TakeInteger<uint32_t>());
    flag_ = TakeInteger<uint8_t>();
    if (is_first && !(control_ & (HAVE_TIMESTAMP | AUTO_TIMESTAMP))) {
      throw SerializedCellsError(SerializedCellsError::kBadKey,
                                 "the first serialized cell has no timestamp, and asks for none");
    }
    return true;
  }

  // The current cell. The value is not followed by a NUL.
  const char* row() const { return row_.data(); }
  const char* column_family() const { return family_.data(); }
  const char* column_qualifier() const { return qualifier_.data(); }
  const void* value() const { return value_.data(); }
  const char* value_str() const { return value_.data(); }
  uint32_t value_len() const { return static_cast<uint32_t>(value_.size()); }
  int64_t timestamp() const { return timestamp_; }
  uint8_t cell_flag() const { return flag_; }

  std::string_view row_view() const { return row_; }
  std::string_view column_family_view() const { return family_; }
  std::string_view column_qualifier_view() const { return qualifier_; }
  std::string_view value_view() const { return value_; }

  // The bits of the terminator, once next() has returned false.
  bool flush() const { return control_ & SerializedCellsFlag::FLUSH; }
  bool eos() const { return control_ & SerializedCellsFlag::EOS; }

 private:
  [[noreturn]] static void Overrun() {
    throw SerializedCellsError(SerializedCellsError::kOverrun,
                               "the serialized cells end before their terminator");
  }

  std::string_view Take(size_t size) {
    if (size > rest_.size()) Overrun();
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view TakeText() {
    const size_t size = rest_.find('\0');
    if (size == std::string_view::npos) Overrun();
    return Take(size + 1).substr(0, size);
  }

  template <class Integer>
  Integer TakeInteger() {
    Integer integer;
    std::memcpy(&integer, Take(sizeof integer).data(), sizeof integer);
    return integer;
  }

  std::string_view rest_;
  std::string_view row_;
  std::string_view family_;
  std::string_view qualifier_;
  std::string_view value_;
  int64_t timestamp_ = AUTO_ASSIGN;
  uint8_t control_ = 0;
  uint8_t flag_ = FLAG_INSERT;
};

}  // namespace Hypertable
