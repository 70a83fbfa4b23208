#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "SerializedCellsFlag.h"

namespace Hypertable {

// Builds a CellsSerialized buffer: add cells, finalize(), send the buffer, clear().
class SerializedCellsWriter {
 public:
  // Unless it may `grow`, the buffer keeps within `size` bytes, or holds one larger cell alone.
  explicit SerializedCellsWriter(size_t size, bool grow = false)
      : buffer_(std::max(size, kEmptySize + 1), '\0'), limit_(grow ? SIZE_MAX : size) {
    clear();
  }

  // Returns false, and adds nothing, if the buffer is full. Throws SerializedCellsError for a key
  // that the format cannot carry.
  bool add(std::string_view row, std::string_view family, std::string_view qualifier,
           int64_t timestamp, std::string_view value, uint8_t flag = FLAG_INSERT) {
    using namespace SerializedCellsFlag;
    if (row.empty()) throw SerializedCellsError(SerializedCellsError::kBadKey, "the row is empty");
    if (row == std::string_view(&buffer_[row_start_], row_size_)) row = {};
    if (HasNul(row) || HasNul(family) || HasNul(qualifier)) {
      throw SerializedCellsError(SerializedCellsError::kBadKey,
                                 "serialized cells cannot carry a key that holds a NUL byte");
    }
    const bool is_automatic = timestamp == AUTO_ASSIGN;
    const size_t needed = size_ + kCellOverhead + (is_automatic ? 0 : sizeof timestamp) +
                          row.size() + family.size() + qualifier.size() + value.size() + 1;
    if (needed > limit_ && !empty()) return false;
    if (needed > buffer_.size()) buffer_.resize(std::max(needed, 2 * size_));

    char* out = &buffer_[size_];
    *out++ = is_automatic ? AUTO_TIMESTAMP : HAVE_TIMESTAMP;
    if (!is_automatic) out = PutInteger(out, timestamp);
    if (!row.empty()) {
      row_start_ = out - buffer_.data();
      row_size_ = row.size();
    }
    for (const std::string_view text : {row, family, qualifier}) {
      out = std::copy(text.begin(), text.end(), out);
      *out++ = '\0';
    }
    out = PutInteger(out, static_cast<uint32_t>(value.size()));
    out = std::copy(value.begin(), value.end(), out);
    *out++ = static_cast<char>(flag);
    size_ = out - buffer_.data();
    is_final_ = false;
    return true;
  }

  // A null family or qualifier is an empty one.
  bool add(const char* row, const char* family, const char* qualifier, int64_t timestamp,
           const void* value, size_t value_length, uint8_t flag = FLAG_INSERT) {
    return add(row, family ? family : "", qualifier ? qualifier : "", timestamp,
               {static_cast<const char*>(value), value_length}, flag);
  }

  // Ends the buffer. `flags` may hold EOS and FLUSH.
  void finalize(uint8_t flags) {
    buffer_[size_] = static_cast<char>(flags | SerializedCellsFlag::EOB);
    is_final_ = true;
  }

  const uint8_t* get_buffer() const { return reinterpret_cast<const uint8_t*>(buffer_.data()); }
  size_t get_buffer_length() const { return size_ + is_final_; }

  // Returns the buffer without copying it.
  std::string release() && {
    buffer_.resize(get_buffer_length());
    return std::move(buffer_);
  }

  bool empty() const { return size_ == kEmptySize; }

  void clear() {
    PutInteger(buffer_.data(), int32_t{SerializedCellsVersion::SCVERSION});
    size_ = kEmptySize;
    row_start_ = row_size_ = 0;
    is_final_ = false;
  }

 private:
  static constexpr size_t kEmptySize = sizeof(int32_t);
  // The control byte, three NULs, the value's length and the flag.
  static constexpr size_t kCellOverhead = 1 + 3 + 4 + 1;

  static bool HasNul(std::string_view text) { return text.find('\0') != std::string_view::npos; }

  template <class Integer>
  static char* PutInteger(char* out, Integer integer) {
    std::memcpy(out, &integer, sizeof integer);
    return out + sizeof integer;
  }

  std::string buffer_;  // Always has room for the terminator after the first `size_` bytes.
  size_t limit_;
  size_t size_ = 0;
  size_t row_start_ = 0;
  size_t row_size_ = 0;
  bool is_final_ = false;
};

}  // namespace Hypertable
