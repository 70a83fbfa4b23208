#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "colonnade/cell.h"

#pragma GCC visibility push(default)

namespace colonnade {

inline constexpr size_t kMaxRegexBytes = size_t{64} << 10;

// A test of a qualifier or a value.
struct Pattern {
  enum class Kind : uint8_t { kAny, kExact, kPrefix, kRegex };

  Kind kind = Kind::kAny;
  std::string text = {};

  static Pattern Exact(std::string text) { return {Kind::kExact, std::move(text)}; }
  static Pattern Prefix(std::string text) { return {Kind::kPrefix, std::move(text)}; }
  // RE2, unanchored.
  static Pattern Regex(std::string text) { return {Kind::kRegex, std::move(text)}; }

  bool operator==(const Pattern&) const = default;
};

// The columns of a family whose qualifier matches.
struct ColumnSelector {
  std::string family = {};
  Pattern qualifier = {};

  bool operator==(const ColumnSelector&) const = default;
};

// Rows from `start` to `end`, compared as unsigned bytes. An empty side is unbounded.
struct RowInterval {
  std::string start = {};
  std::string end = {};
  bool start_inclusive = true;
  bool end_inclusive = true;

  static RowInterval Single(const std::string& row) { return {row, row}; }
  static RowInterval Prefix(const std::string& prefix);

  bool operator==(const RowInterval&) const = default;
};

// One side of a cell interval. An empty row is unbounded. Without a family the bound is the edge
// of the row, inclusive whatever the flag says; without a qualifier it stands for the family.
struct CellBound {
  std::string row = {};
  std::string family = {};
  std::optional<std::string> qualifier = {};
  bool inclusive = true;

  bool operator==(const CellBound&) const = default;
};

// One stretch of the table's order: row, family id, qualifier.
struct CellInterval {
  CellBound start = {};
  CellBound end = {};

  bool operator==(const CellInterval&) const = default;
};

// Met by a cell of the family whose qualifier and value both match.
struct ColumnPredicate {
  std::string family = {};
  Pattern qualifier = {};
  Pattern value = {};

  bool operator==(const ColumnPredicate&) const = default;
};

inline constexpr size_t kMaxPredicates = 32;

// What a scan returns. The default is every live version of the table. A number that is 0 means
// no limit, and an empty regexp no filter. docs/data-model.md gives the order of the steps.
struct ScanSpec {
  // One kind or the other. Intervals are read one after another as given, so an overlap repeats
  // cells, and limits and offsets start again in each.
  std::vector<RowInterval> row_intervals = {};
  std::vector<CellInterval> cell_intervals = {};
  // A union; empty is every family.
  std::vector<ColumnSelector> columns = {};

  std::optional<Timestamp> start_time = {};  // Inclusive.
  std::optional<Timestamp> end_time = {};    // Exclusive.
  int32_t versions = 0;                      // Per column.

  std::string row_regexp = {};
  std::string value_regexp = {};
  // They select the cells that meet any of them, so `columns` may name only their families. An
  // index changes their cost, never their answer.
  std::vector<ColumnPredicate> predicates = {};
  // Only rows that meet every predicate are read.
  bool and_predicates = false;
  // The predicates select rows instead: those in which any live version meets them. Every column of
  // such a row may be read, and the intervals are read as their union, under one set of limits.
  bool predicates_select_rows = false;

  int64_t row_offset = 0;  // One offset or the other.
  int64_t cell_offset = 0;
  int64_t row_limit = 0;
  int64_t cell_limit = 0;
  int64_t cell_limit_per_family = 0;

  bool keys_only = false;
  // Adds the delete markers that still act. Not with `reverse`.
  bool return_deletes = false;
  // Single-row intervals become one sorted set, read last and sharing one set of limits.
  bool scan_and_filter_rows = false;
  // What the scan reads does not enter the block cache.
  bool do_not_cache = false;
  // Intervals, rows and columns come in the opposite order. The versions of one column keep
  // their family's order, so `versions` selects the same ones in both directions.
  bool reverse = false;
  // Only intervals and rows come in the opposite order, and the cells of a row in their usual one.
  // It excludes `reverse` and `return_deletes`.
  bool reverse_rows = false;

  bool operator==(const ScanSpec&) const = default;
};

}  // namespace colonnade

#pragma GCC visibility pop
