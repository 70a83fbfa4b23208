#pragma once

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>

// The CellsSerialized format, with little-endian integers:
//
//   buffer = version:4 cell* terminator:1
//   cell   = control:1 [timestamp:8] [revision:8] row NUL family NUL qualifier NUL
//            length:4 value flag:1
//
// An empty row repeats that of the cell before. These three headers need only C++17, and have the
// names that programs written for Hypertable use.
namespace Hypertable {

// The bits of the control byte and the terminator.
namespace SerializedCellsFlag {
enum : uint8_t {
  EOB = 0x01,  // This is the terminator.
  EOS = 0x02,  // The scan is over.
  FLUSH = 0x04,
  REV_IS_TS = 0x10,  // No revision follows, even with HAVE_REVISION.
  AUTO_TIMESTAMP = 0x20,
  HAVE_TIMESTAMP = 0x40,
  HAVE_REVISION = 0x80,
};
}  // namespace SerializedCellsFlag

namespace SerializedCellsVersion {
enum : int32_t { SCVERSION = 1 };
}

// The timestamp that asks the server for one.
inline constexpr int64_t AUTO_ASSIGN = std::numeric_limits<int64_t>::min() + 2;
inline constexpr uint8_t FLAG_DELETE_ROW = 0;
inline constexpr uint8_t FLAG_DELETE_COLUMN_FAMILY = 1;
inline constexpr uint8_t FLAG_DELETE_CELL = 2;
inline constexpr uint8_t FLAG_DELETE_CELL_VERSION = 3;
inline constexpr uint8_t FLAG_INSERT = 255;

class SerializedCellsError : public std::runtime_error {
 public:
  // The codes that a server gives for the same faults.
  enum Code { kBadKey = 9, kBadFormat = 55, kOverrun = 524289, kVersionMismatch = 524292 };

  SerializedCellsError(Code code, const std::string& cause)
      : std::runtime_error(cause), code_(code) {}
  int code() const { return code_; }

 private:
  Code code_;
};

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "integers are copied as they are");

}  // namespace Hypertable
