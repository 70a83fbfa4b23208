#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "colonnade/hql.h"
#include "model/pattern_matcher.h"

// The rules by which the cells of a row query become a table, with a row for each row key and a
// column for each family and qualifier. The text formats and Arrow share them.
namespace colonnade::formats {

// The name of the column that has the row key.
inline constexpr std::string_view kRowColumn = "row";

// Returns the name of the column that has a cell: "family", or "family:qualifier". The family "row"
// always has its colon, so that the name is never kRowColumn.
std::string ColumnName(std::string_view family, std::string_view qualifier);

// Returns whether a heading has a column even if no row has a cell for it. That is so for a bare
// family and for a named qualifier, but not for a prefix or a regexp.
inline bool AlwaysHasColumn(const hql::Heading& heading) {
  return heading.columns.qualifier.kind <= Pattern::Kind::kExact;
}

// Finds the heading of a row query under which a cell is shown.
class HeadingIndex {
 public:
  // Copies what it needs of the headings.
  explicit HeadingIndex(std::span<const hql::Heading> headings);

  // Returns the position of the first heading that selects the column, or nullopt if none does.
  std::optional<size_t> Find(std::string_view family, std::string_view qualifier) const;

 private:
  struct Entry {
    PatternMatcher qualifier;
    size_t position;
  };

  std::multimap<std::string, Entry, std::less<>> by_family_;
};

}  // namespace colonnade::formats
