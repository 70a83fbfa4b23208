#include "engine/key_range.h"

#include <algorithm>
#include <cassert>

#include "model/ordered_bytes.h"

namespace colonnade {
namespace {

[[maybe_unused]] bool AreAscendingAndDisjoint(const std::vector<KeyRange>& ranges) {
  const auto overlap = [](const KeyRange& left, const KeyRange& right) {
    return left.EndsAfter(right.begin);
  };
  return std::ranges::adjacent_find(ranges, overlap) == ranges.end();
}

}  // namespace

KeyRange KeyRange::Prefix(std::string_view prefix) {
  return {std::string(prefix), PrefixEnd(prefix).value_or("")};
}

KeyRange KeyRange::Intersect(const KeyRange& other) const {
  return {std::max(begin, other.begin), !end.empty() && other.EndsAfter(end) ? end : other.end};
}

bool KeyRange::IsWithinOneRow() const {
  const size_t part = PartSize(begin);
  if (part == 0 || end.size() < part || end.compare(0, part - 1, begin, 0, part - 1) != 0) {
    return false;
  }
  const char last = end[part - 1];
  return last == kPartEnd || (last == kPartEnd + 1 && end.size() == part);
}

bool KeyRange::IsOneWholeRow() const {
  return PartSize(begin) == begin.size() && end.size() == begin.size() && !empty() &&
         IsWithinOneRow();
}

std::vector<KeyRange> Union(std::vector<KeyRange> ranges) {
  std::erase_if(ranges, [](const KeyRange& range) { return range.empty(); });
  std::ranges::sort(ranges, {}, &KeyRange::begin);
  std::vector<KeyRange> merged;
  for (KeyRange& range : ranges) {
    if (merged.empty() || (!merged.back().end.empty() && merged.back().end < range.begin)) {
      merged.push_back(std::move(range));
    } else if (!merged.back().end.empty() && range.EndsAfter(merged.back().end)) {
      merged.back().end = std::move(range.end);
    }
  }
  return merged;
}

std::vector<KeyRange> Intersection(const std::vector<KeyRange>& a, const std::vector<KeyRange>& b) {
  assert(AreAscendingAndDisjoint(a) && AreAscendingAndDisjoint(b));
  std::vector<KeyRange> shared;
  for (auto left = a.begin(), right = b.begin(); left != a.end() && right != b.end();) {
    KeyRange both = left->Intersect(*right);
    if (both.end == left->end) {
      ++left;
    } else {
      ++right;
    }
    if (!both.empty()) shared.push_back(std::move(both));
  }
  return shared;
}

}  // namespace colonnade
