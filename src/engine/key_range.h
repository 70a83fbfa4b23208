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

  // Whether `key` is below the range's end.
  bool EndsAfter(std::string_view key) const { return end.empty() || key < end; }
  // Whether `key` is in the range.
  bool Contains(std::string_view key) const { return key >= begin && EndsAfter(key); }
  // Whether no key is in the range.
  bool empty() const { return !EndsAfter(begin); }
  // Returns the keys that are in both ranges.
  KeyRange Intersect(const KeyRange& other) const;
  // Whether all of the range's keys start with one and the same part, which is their row.
  bool IsWithinOneRow() const;
  // Whether the range has every key of one row, and no other.
  bool IsOneWholeRow() const;

  bool operator==(const KeyRange&) const = default;
};

// Returns the keys of all the ranges, as ranges that are ascending, disjoint and not empty.
std::vector<KeyRange> Union(std::vector<KeyRange> ranges);

// Returns the keys that two lists share, as ranges that are ascending, disjoint and not empty.
// REQUIRES: the ranges of each list are ascending and disjoint.
std::vector<KeyRange> Intersection(const std::vector<KeyRange>& a, const std::vector<KeyRange>& b);

// Returns the smallest key above `key`.
inline std::string KeyAfter(std::string_view key) { return std::string(key) + '\0'; }

}  // namespace colonnade
