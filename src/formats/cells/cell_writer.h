#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "colonnade/hql.h"
#include "io/sink.h"

namespace colonnade::formats {

// Throws kInvalidArgument if, in the dialect kSql, lines with the format's separator could not be
// read back.
void CheckSeparator(const hql::CellFormat& format);

// Throws kInvalidArgument if, in the dialect kSql, NO_ESCAPE would let the field run into others.
void CheckUnescaped(const hql::CellFormat& format, std::string_view field);

// Returns the line that names the fields of cells, without a "#".
std::string CellHeader(const hql::CellFormat& format);

// Writes cells as LOAD DATA reads them: one a line, beneath a header that names their fields. Not
// thread-safe.
class CellWriter {
 public:
  // What the cells are, which decides the order of a column's lines.
  enum class Content : uint8_t {
    // Writes, which stay in their order.
    kMutations,
    // A scan. Without timestamps, a load takes the later of two lines for the newer version, so in
    // kSql the versions of a column are then written oldest first.
    kScan,
  };

  // Writes the header, with `header_mark` in front of it. The sink must outlive the writer.
  CellWriter(io::Sink& sink, const hql::CellFormat& format, std::string_view header_mark,
             Content content);

  // Writes the cell's line, or holds it back until its column has ended. In the dialect kSql, a
  // cell that LOAD DATA would read as another is kInvalidArgument.
  void Write(const CellView& cell);
  // Writes the lines that are held back. Call it after the last cell.
  void Flush();

 private:
  // Throws kInvalidArgument if LOAD DATA would read the cell's line as another cell.
  void CheckLoadable(const CellView& cell) const;
  // Adds the cell's line to `held_`, which is flushed first if the cell starts another column.
  void Hold(const CellView& cell);

  io::Sink& sink_;
  const hql::CellFormat format_;
  const bool reverses_versions_;
  std::string line_;

  std::vector<std::string> held_;  // The lines of the versions of one column, newest first.
  size_t held_bytes_ = 0;
  Cell last_held_;  // The key of the last line of `held_`.
};

}  // namespace colonnade::formats
