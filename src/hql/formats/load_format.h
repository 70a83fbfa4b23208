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

  virtual ~LoadFormat() = default;

  virtual bool has_timestamps() const = 0;
  // Appends the line's cells, which last until the next call and no longer than the line. For a
  // bad line it appends none, and returns what is wrong.
  virtual std::optional<std::string> Parse(std::string_view line, std::vector<CellView>& cells) = 0;
};

}  // namespace colonnade::hql
