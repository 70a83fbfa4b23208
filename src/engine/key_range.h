#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace colonnade {

// The keys from `begin` up to but not including `end`. An empty `end` is unbounded.
struct KeyRange {
  std::string begin = {};
  std::string end = {};

  // Returns the keys that start with `prefix`.
  static KeyRange Prefix(std::string_view prefix);

  bool EndsAfter(std::string_view key) const { return end.empty() || key < end; }
  bool Contains(std::string_view key) const { return key >= begin && EndsAfter(key); }
  bool empty() const { return !EndsAfter(begin); }
  KeyRange Intersect(const KeyRange& other) const;
  // Whether all of its keys start with one and the same part.
  bool IsWithinOneRow() const;
  // Whether it also has every such key.
  bool IsOneWholeRow() const;

  bool operator==(const KeyRange&) const = default;
};

// Returns the same keys as ranges that are ascending, apart and not empty.
std::vector<KeyRange> Union(std::vector<KeyRange> ranges);

// Returns the keys that two such lists share, likewise.
std::vector<KeyRange> Intersection(const std::vector<KeyRange>& a, const std::vector<KeyRange>& b);

// Returns the smallest key above `key`.
inline std::string KeyAfter(std::string_view key) { return std::string(key) + '\0'; }

}  // namespace colonnade
