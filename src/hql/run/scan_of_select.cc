#include "hql/run/scan_of_select.h"

#include <fmt/core.h>

#include <algorithm>
#include <compare>

#include "model/text.h"

namespace colonnade::hql {
namespace {

constexpr size_t kMaxIntersections = 1'000'000;

[[noreturn]] void Refuse(std::string_view problem) { throw Error(Code::kHqlParseError, problem); }

// A place between cells. Each rank is -1 before all, 1 after all, or 0 at the name that follows.
struct Edge {
  int row_rank = 0;
  std::string row = {};
  int family = 0;  // An id, or beyond all ids.
  int qualifier_rank = 0;
  std::string qualifier = {};
  bool after = false;

  auto operator<=>(const Edge&) const = default;
};

Edge RowEdge(const std::string& row, bool is_start, bool after) {
  if (row.empty()) return {.row_rank = is_start ? -1 : 1};
  return {.row = row, .family = after ? kMaxFamilies + 1 : 0};
}

Edge EdgeOf(const RowInterval& rows, bool is_start, const Schema& /*schema*/) {
  return is_start ? RowEdge(rows.start, true, !rows.start_inclusive)
                  : RowEdge(rows.end, false, rows.end_inclusive);
}

Edge EdgeOf(const CellInterval& cells, bool is_start, const Schema& schema) {
  const CellBound& bound = is_start ? cells.start : cells.end;
  if (bound.row.empty() || bound.family.empty()) return RowEdge(bound.row, is_start, !is_start);
  const Family* const family = schema.FindFamily(bound.family);
  if (family == nullptr) {
    throw Error(Code::kBadCellInterval, fmt::format("no column family {}", Quoted(bound.family)));
  }
  const bool after = bound.inclusive != is_start;
  if (!bound.qualifier) return {0, bound.row, family->id, after ? 1 : -1};
  return {0, bound.row, family->id, 0, *bound.qualifier, after};
}

RowInterval Spanning(const RowInterval& from, const RowInterval& to) {
  return {from.start, to.end, from.start_inclusive, to.end_inclusive};
}

CellInterval Spanning(const CellInterval& from, const CellInterval& to) {
  return {from.start, to.end};
}

// Narrows a list of intervals to those that another list shares. Returns whether any is left.
template <class Interval>
bool Intersect(std::vector<Interval>& intervals, std::vector<Interval> others, const Table& table) {
  if (intervals.empty()) {
    intervals = std::move(others);
    return true;
  }
  if (intervals.size() * others.size() > kMaxIntersections) {
    throw Error(Code::kLimitExceeded, "the AND of the intervals has too many parts");
  }
  const Schema schema = table.GetSchema();
  const auto start = [&](const Interval& interval) { return EdgeOf(interval, true, schema); };
  const auto end = [&](const Interval& interval) { return EdgeOf(interval, false, schema); };
  std::vector<Interval> shared;
  for (const Interval& a : intervals) {
    for (const Interval& b : others) {
      if (start(a) > end(a) || start(b) > end(b)) {
        throw Error(Code::kBadScanSpec, "an interval starts after its end");
      }
      Interval both = Spanning(start(a) > start(b) ? a : b, end(a) < end(b) ? a : b);
      if (start(both) < end(both)) shared.push_back(std::move(both));
    }
  }
  if (shared.empty()) return false;
  intervals = std::move(shared);
  return true;
}

class ScanBuilder {
 public:
  ScanBuilder(ScanSpec scan, const Table& table) : scan_(std::move(scan)), table_(table) {}

  void Add(const Test& test) {
    if (test.kind == Test::Kind::kAnd && !test.parenthesized) {
      for (const Test& operand : test.operands) Add(operand);
      return;
    }
    const std::span<const Test> any =
        test.kind == Test::Kind::kOr ? std::span(test.operands) : std::span(&test, 1);
    const Test::Kind kind = any.front().kind;
    const bool is_interval = kind == Test::Kind::kRows || kind == Test::Kind::kCells;
    if (any.size() > 1 && is_interval && !test.parenthesized) {
      Refuse("an OR of intervals needs parentheses around it");
    }
    if (std::ranges::count(any, kind, &Test::kind) != std::ssize(any) ||
        (any.size() > 1 && !is_interval && kind != Test::Kind::kMatch)) {
      Refuse("OR joins row intervals, cell intervals or column tests, and no mixture of them");
    }
    AddAny(kind, any);
  }

  ScanSpec Finish() && {
    if (scan_.start_time && scan_.end_time && *scan_.start_time >= *scan_.end_time) {
      Refuse("the range of time is empty");
    }
    if (is_empty_ && (scan_.row_intervals.empty() || scan_.cell_intervals.empty())) {
      scan_.cell_intervals.clear();
      scan_.row_intervals = {{.start = "a", .end = "a", .end_inclusive = false}};
      scan_.scan_and_filter_rows = false;
    }
    return std::move(scan_);
  }

 private:
  template <class Value>
  static std::vector<Value> Each(std::span<const Test> tests, Value Test::* member) {
    std::vector<Value> values;
    for (const Test& test : tests) values.push_back(test.*member);
    return values;
  }

  void AddAny(Test::Kind kind, std::span<const Test> any) {
    const Test& first = any.front();
    switch (kind) {
      case Test::Kind::kRows:
        is_empty_ |= !Intersect(scan_.row_intervals, Each(any, &Test::rows), table_);
        return;
      case Test::Kind::kCells:
        is_empty_ |= !Intersect(scan_.cell_intervals, Each(any, &Test::cells), table_);
        return;
      case Test::Kind::kTimes:
        AddTime(scan_.start_time, first.start_time);
        return AddTime(scan_.end_time, first.end_time);
      case Test::Kind::kRowRegexp:
        return AddRegexp(scan_.row_regexp, first.regexp);
      case Test::Kind::kValueRegexp:
        return AddRegexp(scan_.value_regexp, first.regexp);
      case Test::Kind::kMatch:
        return AddMatches(Each(any, &Test::match));
      case Test::Kind::kAnd:
      case Test::Kind::kOr:
        Refuse("conditions cannot be nested");
    }
  }

  static void AddTime(std::optional<Timestamp>& bound, std::optional<Timestamp> time) {
    if (bound && time) Refuse("one side of the range of time is bounded twice");
    if (time) bound = time;
  }

  static void AddRegexp(std::string& regexp, const std::string& added) {
    if (!regexp.empty()) {
      throw Error(Code::kBadScanSpec, "ROW REGEXP and VALUE REGEXP can each be given once");
    }
    regexp = added;
  }

  void AddMatches(const std::vector<ColumnPredicate>& any) {
    if (!scan_.predicates.empty() && (any.size() > 1 || !scan_.and_predicates)) {
      Refuse("column tests are joined either all by AND or all by OR");
    }
    scan_.and_predicates = any.size() == 1;
    scan_.predicates.insert(scan_.predicates.end(), any.begin(), any.end());
  }

  ScanSpec scan_;
  const Table& table_;
  bool is_empty_ = false;  // The intervals share nothing.
};

}  // namespace

ScanSpec ScanOf(const Select& select, const Table& table) {
  ScanBuilder builder(select.scan, table);
  builder.Add(select.where);
  return std::move(builder).Finish();
}

}  // namespace colonnade::hql
