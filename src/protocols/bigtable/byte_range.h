#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

namespace colonnade::bigtable {

// The byte strings from `start` up to but not including `end`, if there is one.
struct ByteRange {
  std::string start = {};
  std::optional<std::string> end = {};

  static ByteRange Single(const std::string& bytes) { return {bytes, bytes + '\0'}; }

  // Reads a RowRange, a ColumnRange or a ValueRange. An empty bound is the empty string.
  template <class Message>
  static ByteRange Of(const Message& range) {
    ByteRange bytes{range.has_start_open() ? range.start_open() + '\0' : range.start_closed()};
    if (range.has_end_open()) bytes.end = range.end_open();
    if (range.has_end_closed()) bytes.end = range.end_closed() + '\0';
    return bytes;
  }

  bool empty() const { return end && start >= *end; }
  bool is_everything() const { return start.empty() && !end; }
  // Whether `start` is all that it has.
  bool is_single() const {
    return end && end->size() == start.size() + 1 && end->back() == '\0' && end->starts_with(start);
  }
  bool Contains(std::string_view bytes) const { return bytes >= start && (!end || bytes < *end); }

  ByteRange Intersect(const ByteRange& other) const {
    return {std::max(start, other.start),
            end && (!other.end || *end < *other.end) ? end : other.end};
  }
};

}  // namespace colonnade::bigtable
