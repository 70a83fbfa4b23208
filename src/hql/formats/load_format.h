#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "hql/syntax.h"

namespace colonnade::hql {

// Turns the lines of a LOAD DATA file into cells.
class LoadFormat {
 public:
  // `first_line` is the file's, or the header file's. Throws kBadLoadFile or kTooManyFamilies.
  static std::unique_ptr<LoadFormat> Detect(std::string_view first_line,
                                            const LoadOptions& options);
  // Whether the first line of a file is a header and not data.
  static bool IsHeader(std::string_view first_line, const LoadOptions& options);
  // Whether a cell's line, with its newline, would be misread as the first of a file.
  static bool NeedsHeader(std::string_view first_line);
  // Throws kBadKey if, in the dialect kSql, a header fits the table only as a cell.
  static void CheckHeader(std::string_view header, const LoadOptions& options,
                          const Schema& schema);
  // Whether a field of the row layout, as it is written, makes no cell.
  static bool IsNull(std::string_view field) {
    return field.empty() || field == "NULL" || field == "\\N";
  }

  virtual ~LoadFormat() = default;

  virtual bool has_timestamps() const = 0;
  // Appends the line's cells, which last until the next call and no longer than the line. For a
  // bad line it appends none, and returns what is wrong.
  virtual std::optional<std::string> Parse(std::string_view line, std::vector<CellView>& cells) = 0;
};

}  // namespace colonnade::hql
