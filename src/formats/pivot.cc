#include "formats/pivot.h"

namespace colonnade::formats {

std::string ColumnName(std::string_view family, std::string_view qualifier) {
  std::string name(family);
  if (!qualifier.empty() || family == kRowColumn) name.append(":").append(qualifier);
  return name;
}

HeadingIndex::HeadingIndex(std::span<const hql::Heading> headings) {
  for (size_t position = 0; position < headings.size(); ++position) {
    const auto& [family, qualifier] = headings[position].columns;
    by_family_.emplace(family, Entry{PatternMatcher(qualifier), position});
  }
}

std::optional<size_t> HeadingIndex::Find(std::string_view family,
                                         std::string_view qualifier) const {
  // The entries of one family are in the order in which they were added.
  for (auto [entry, end] = by_family_.equal_range(family); entry != end; ++entry) {
    if (entry->second.qualifier.Matches(qualifier)) return entry->second.position;
  }
  return std::nullopt;
}

}  // namespace colonnade::formats
