#include "table/rows/lookup_ways.h"

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "model/types.h"

namespace colonnade {
namespace {

using enum Comparison;
using Way = LookupWay;

// Returns none for an index whose order is not that of its columns' values.
std::vector<Way::Part> PartsOf(const IndexLayout* index, const TableShape& shape) {
  std::vector<Way::Part> parts;
  bool rows_descend = false;
  for (const SortKey& key : index != nullptr ? index->key : std::span<const SortKey>()) {
    const bool is_row = key.term.kind == Term::Kind::kRow;
    const std::optional<size_t> position = shape.Find(key.term.column.family);
    if (key.from_end || !key.term.column.qualifier.empty() ||
        key.numeric != (!is_row && IsStoredAsNumber(shape.TypeOf(position.value()))))
      return {};
    if (is_row) {
      rows_descend = key.descending;
    } else {
      parts.push_back({*position, key.descending, &key});
    }
  }
  for (const size_t position : shape.key()) parts.push_back({position, rows_descend});
  return parts;
}

// Gives the way the tests that its parts can take.
void AssignTests(const LookupRead& read, Way& way) {
  for (const Way::Part& part : way.parts) {
    if (part.descending) break;
    std::vector<size_t> tests;
    for (size_t at = 0; at < read.tests.size(); ++at) {
      if (read.tests[at].position == part.position && std::ranges::count(way.equalities, at) == 0)
        tests.push_back(at);
    }
    if (tests.size() != 1 || read.tests[tests.front()].comparison != kIn) {
      way.bounds = std::move(tests);
      break;
    }
    way.equalities.push_back(tests.front());
  }
}

// Returns false unless the way's keys are in the read's order, or in its opposite.
bool AssignDirection(const LookupRead& read, Way& way) {
  std::set<size_t> settled;  // The columns in which rows that tie so far agree.
  for (const size_t test : way.equalities) settled.insert(read.tests[test].position);
  std::optional<bool> reverse;
  auto part = way.parts.begin();
  for (const auto& [position, descending] : read.order) {
    while (part != way.parts.end() && settled.contains(part->position)) ++part;
    if (part == way.parts.end()) break;
    if (!settled.insert(position).second) continue;
    if (!reverse) reverse = descending != part->descending;
    if (part->position != position || *reverse != (descending != part->descending)) return false;
  }
  way.reverse = reverse.value_or(false);
  return true;
}

// Whether all that the way's keys differ in is the whole row key, which ascends.
bool ListsRowsInOrder(const Way& way) {
  return way.index != nullptr && way.equalities.size() + 1 == way.index->key.size() &&
         way.bounds.empty() && !way.parts.back().descending;
}

// Returns none unless some of the ways together take all of the tests, in the read's order.
std::vector<Way> WaysToIntersect(const LookupRead& read, const TableShape& shape,
                                 std::vector<Way> ways) {
  std::ranges::stable_sort(ways, std::greater(),
                           [](const Way& way) { return way.equalities.size(); });
  std::vector<Way> chosen;
  std::set<size_t> taken;
  for (Way& way : ways) {
    if (!ListsRowsInOrder(way)) continue;
    const size_t before = taken.size();
    taken.insert(way.equalities.begin(), way.equalities.end());
    if (taken.size() != before) chosen.push_back(std::move(way));
  }
  Way common{.parts = PartsOf(nullptr, shape), .equalities = {taken.begin(), taken.end()}};
  const bool serves =
      taken.size() == read.tests.size() && AssignDirection(read, common) && !common.reverse;
  return serves ? chosen : std::vector<Way>();
}

}  // namespace

std::vector<LookupWay> FindLookupWays(const LookupRead& read, const Layout& layout) {
  std::vector<const IndexLayout*> keys = {nullptr};
  for (const IndexLayout& index : layout.indexes()) {
    if (index.is_readable) keys.push_back(&index);
  }
  std::vector<Way> partial;
  for (const IndexLayout* index : keys) {
    Way way{index, PartsOf(index, layout.row_shape())};
    if (way.parts.empty()) continue;
    AssignTests(read, way);
    const bool takes_all = way.equalities.size() + way.bounds.size() == read.tests.size();
    if (takes_all && AssignDirection(read, way)) return {way};
    partial.push_back(std::move(way));
  }
  return WaysToIntersect(read, layout.row_shape(), std::move(partial));
}

}  // namespace colonnade
