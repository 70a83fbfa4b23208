#include "table/read/cell_filter.h"

#include <algorithm>
#include <cassert>

#include "table/cells/cell_codec.h"

namespace colonnade {
namespace {

// Returns the keys, without their row, among which are all of the column's.
KeyRange KeysOf(const CellFilter::Column& column) {
  std::string prefix = FamilyKey({}, column.family->id);
  AppendEscaped(prefix, RequiredPrefix(column.qualifier.pattern()));
  if (column.qualifier.pattern().kind == Pattern::Kind::kExact) prefix += kPartEnd;
  return KeyRange::Prefix(prefix);
}

// Returns the range of the qualifiers that match. REQUIRES: the pattern is a name or a prefix.
KeyRange QualifiersOf(const Pattern& pattern) {
  assert(pattern.kind == Pattern::Kind::kExact || pattern.kind == Pattern::Kind::kPrefix);
  return pattern.kind == Pattern::Kind::kExact ? KeyRange{pattern.text, KeyAfter(pattern.text)}
                                               : KeyRange::Prefix(pattern.text);
}

}  // namespace

bool CellFilter::FamilyPart::IsListed(std::string_view qualifier) const {
  const auto range = std::ranges::partition_point(
      qualifier_ranges, [&](const KeyRange& earlier) { return !earlier.EndsAfter(qualifier); });
  return (range != qualifier_ranges.end() && range->Contains(qualifier)) ||
         std::ranges::any_of(qualifier_regexps, [&](const PatternMatcher& regexp) {
           return regexp.Matches(qualifier);
         });
}

std::vector<CellFilter::Column> CellFilter::AllColumns(const Layout& layout) {
  std::vector<Column> columns;
  columns.reserve(layout.families().size());
  for (const FamilyLayout& family : layout.families()) columns.push_back({&family});
  return columns;
}

std::vector<CellFilter::Column> CellFilter::Selected(const Layout& layout,
                                                     const std::vector<ColumnSelector>& selectors,
                                                     PatternCompiler& patterns) {
  if (selectors.empty()) return AllColumns(layout);
  std::vector<Column> columns;
  columns.reserve(selectors.size());
  for (const auto& [family, qualifier] : selectors)
    columns.push_back(
        {&layout.GetFamily(family, Code::kUnknownFamily), patterns.Compile(qualifier)});
  return columns;
}

CellFilter::CellFilter(const Layout& layout, const std::vector<Column>& columns,
                       const std::vector<CellTest>& tests)
    : families_(layout.families().empty() ? 0 : layout.families().back().id + 1) {
  const auto group_of = [this](const FamilyLayout& family) {
    return std::ranges::find(groups_, family.space, &GroupPart::space);
  };
  std::vector<bool> is_whole(families_.size());
  for (const Column& column : columns) {
    const FamilyLayout& family = *column.family;
    families_[family.id].layout = &family;
    if (group_of(family) == groups_.end()) groups_.push_back({family.space});
    if (column.qualifier.matches_anything()) {
      is_whole[family.id] = true;
    } else if (column.qualifier.pattern().kind == Pattern::Kind::kRegex) {
      families_[family.id].qualifier_regexps.push_back(column.qualifier);
    } else {
      families_[family.id].qualifier_ranges.push_back(QualifiersOf(column.qualifier.pattern()));
    }
  }
  for (const CellTest& test : tests) families_[test.family->id].tests.push_back(test);

  std::vector<bool> is_partial(groups_.size());
  for (const FamilyLayout& family : layout.families()) {
    const auto group = group_of(family);
    if (group != groups_.end() && !is_whole[family.id]) is_partial[group - groups_.begin()] = true;
    FamilyPart& part = families_[family.id];
    if (is_whole[family.id]) part.qualifier_regexps.clear();
    if (part.qualifier_regexps.empty()) part.qualifier_ranges.clear();
    part.qualifier_ranges = Union(std::move(part.qualifier_ranges));
  }
  for (const Column& column : columns) {
    const auto group = group_of(*column.family);
    if (is_partial[group - groups_.begin()]) group->columns.push_back(KeysOf(column));
  }
  for (GroupPart& group : groups_) group.columns = Union(std::move(group.columns));
}

}  // namespace colonnade
