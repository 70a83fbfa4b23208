#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/cell.h"
#include "colonnade/schema.h"
#include "formats/cells/load_options.h"

namespace colonnade::formats {

// Turns the lines of a LOAD DATA file into cells. A file has one of two layouts: in the cell layout
// each line is a cell, and in the row layout each line is a row, whose columns the header names.
// Not thread-safe.
class LoadFormat {
 public:
  // Returns the format that the first line of the file, or of its header file, shows. Throws
  // kBadLoadFile or kTooManyFamilies if the line fits neither layout.
  static std::unique_ptr<LoadFormat> Detect(std::string_view first_line,
                                            const LoadOptions& options);
  // Returns whether the first line of a file is a header and not data.
  static bool IsHeader(std::string_view first_line, const LoadOptions& options);
  // Returns whether a cell's line, with its newline, would be misread as the first of a file.
  static bool NeedsHeader(std::string_view first_line);
  // Throws kBadKey if, in the dialect kSql, a header fits the table only as a cell.
  static void CheckHeader(std::string_view header, const LoadOptions& options,
                          const Schema& schema);
  // Returns whether a field of the row layout, as it is written, makes no cell.
  static bool IsNull(std::string_view field) {
    return field.empty() || field == "NULL" || field == "\\N";
  }

  virtual ~LoadFormat() = default;

  // Whether the lines give their cells' timestamps.
  virtual bool has_timestamps() const = 0;
  // Appends the line's cells, which last until the next call and no longer than the line. For a
  // bad line it appends none, and returns what is wrong.
  virtual std::optional<std::string> Parse(std::string_view line, std::vector<CellView>& cells) = 0;
};

}  // namespace colonnade::formats
