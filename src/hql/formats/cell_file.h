#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/hql.h"
#include "io/data_file.h"

namespace colonnade::hql {

// Throws kInvalidArgument if, in the dialect kSql, the format's lines could not be read back.
void CheckSeparator(const CellFormat& format);

// Throws kInvalidArgument if, in the dialect kSql, NO_ESCAPE would let the field run into others.
void CheckUnescaped(const CellFormat& format, std::string_view field);

// Returns the line that names the fields of cells, without a "#".
std::string CellHeader(const CellFormat& format);

// Writes cells to a file, one a line, beneath a header that names their fields. In the dialect
// kSql, a cell that LOAD DATA would read as another is kInvalidArgument.
class CellFile {
 public:
  // What the cells are, which decides the order of a column's lines.
  enum class Content : uint8_t {
    // Writes, which stay in their order.
    kMutations,
    // A scan. Without timestamps, a load takes the later of two lines for the newer version, so in
    // kSql the versions of a column are then written oldest first.
    kScan,
  };

  // `header_mark` goes in front of the header.
  CellFile(const std::filesystem::path& path, const CellFormat& format,
           std::string_view header_mark, Content content);

  void Write(const CellView& cell);
  // As io::OutputFile::Close().
  void Close();

 private:
  void CheckLoadable(const CellView& cell) const;
  void Hold(const CellView& cell);
  void WriteHeld();

  io::OutputFile file_;
  const CellFormat format_;
  const bool reverses_versions_;
  std::string line_;

  // The lines of the versions of one column, newest first, and the key of the last.
  std::vector<std::string> held_;
  size_t held_bytes_ = 0;
  Cell last_held_;
};

}  // namespace colonnade::hql
