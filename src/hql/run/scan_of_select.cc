#include "hql/run/scan_of_select.h"

#include <fmt/core.h>

#include <algorithm>
#include <compare>

#include "model/table_shape.h"
#include "model/text.h"

namespace colonnade::hql {
namespace {

// What the ANDs of one statement's intervals may cost: the pairs that they compare in all, and the
// intervals that one of them makes.
constexpr size_t kMaxComparedPairs = 1'000'000;
constexpr size_t kMaxAddedIntervals = 100'000;

[[noreturn]] void Refuse(std::string_view problem) { throw Error(Code::kHqlParseError, problem); }

[[noreturn]] void RefuseIntervals() {
  throw Error(Code::kLimitExceeded,
              "the AND of the intervals has too many parts; SELECT ROWS has no such limit");
}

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

// Knows the order of a table's rows and families.
class Edges {
 public:
  explicit Edges(Schema schema) : schema_(std::move(schema)), shape_(schema_) {}

  Edge Of(const RowInterval& rows, bool is_start) const {
    return is_start ? OfRow(rows.start, true, !rows.start_inclusive)
                    : OfRow(rows.end, false, rows.end_inclusive);
  }

  Edge Of(const CellInterval& cells, bool is_start) const {
    const CellBound& bound = is_start ? cells.start : cells.end;
    if (bound.row.empty() || bound.family.empty()) return OfRow(bound.row, is_start, !is_start);
    const Family* const family = schema_.FindFamily(bound.family);
    if (family == nullptr) {
      throw Error(Code::kBadCellInterval, fmt::format("no column family {}", Quoted(bound.family)));
    }
    const bool after = bound.inclusive != is_start;
    if (!bound.qualifier) return {0, KeyOf(bound.row), family->id, after ? 1 : -1};
    return {0, KeyOf(bound.row), family->id, 0, *bound.qualifier, after};
  }

 private:
  std::string KeyOf(const std::string& row) const {
    return shape_.is_keyed_by_string() ? row : shape_.KeyOfText(row);
  }

  Edge OfRow(const std::string& row, bool is_start, bool after) const {
    if (row.empty()) return {.row_rank = is_start ? -1 : 1};
    return {.row = KeyOf(row), .family = after ? kMaxFamilies + 1 : 0};
  }

  const Schema schema_;
  const TableShape shape_;
};

// Returns a row that bounds an interval, or nothing if none does.
const std::string& BoundOf(const RowInterval& rows) {
  return rows.start.empty() ? rows.end : rows.start;
}

const std::string& BoundOf(const CellInterval& cells) {
  return cells.start.row.empty() ? cells.end.row : cells.start.row;
}

RowInterval Spanning(const RowInterval& from, const RowInterval& to) {
  return {from.start, to.end, from.start_inclusive, to.end_inclusive};
}

CellInterval Spanning(const CellInterval& from, const CellInterval& to) {
  return {from.start, to.end};
}

// Narrows a list of intervals to those that another list shares. Returns whether any is left.
template <class Interval>
bool Intersect(std::vector<Interval>& intervals, const std::vector<Interval>& others,
               const Edges& edges) {
  const auto start = [&](const Interval& interval) { return edges.Of(interval, true); };
  const auto end = [&](const Interval& interval) { return edges.Of(interval, false); };
  std::vector<Interval> shared;
  for (const Interval& a : intervals) {
    for (const Interval& b : others) {
      if (start(a) > end(a) || start(b) > end(b)) {
        throw Error(Code::kBadScanSpec, "an interval starts after its end");
      }
      Interval both = Spanning(start(a) > start(b) ? a : b, end(a) < end(b) ? a : b);
      if (start(both) < end(both)) shared.push_back(std::move(both));
    }
    if (shared.size() > intervals.size() + others.size() + kMaxAddedIntervals) RefuseIntervals();
  }
  if (shared.empty()) return false;
  intervals = std::move(shared);
  return true;
}

class ScanBuilder {
 public:
  ScanBuilder(ScanSpec scan, const Table& table) : scan_(std::move(scan)), table_(table) {}

  void Add(const AnyTest& any) {
    const Test& first = any.front();
    switch (first.kind) {
      case Test::Kind::kRows:
        return AddIntervals(scan_.row_intervals, Each(any, &Test::rows));
      case Test::Kind::kCells:
        return AddIntervals(scan_.cell_intervals, Each(any, &Test::cells));
      case Test::Kind::kTimes:
        return AddTimes(first);
      case Test::Kind::kRowRegexp:
        return AddRegexp(scan_.row_regexp, first.regexp);
      case Test::Kind::kValueRegexp:
        return AddRegexp(scan_.value_regexp, first.regexp);
      case Test::Kind::kPredicate:
        return AddPredicates(any);
    }
  }

  ScanSpec Finish() && {
    if (is_empty_ && (scan_.row_intervals.empty() || scan_.cell_intervals.empty())) {
      scan_.cell_intervals.clear();
      scan_.row_intervals = {{.start = some_row_, .end = some_row_, .end_inclusive = false}};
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

  void AddTimes(const Test& times) {
    if ((scan_.start_time && times.start_time) || (scan_.end_time && times.end_time))
      Refuse("one side of the range of time is bounded twice");
    if (times.start_time) scan_.start_time = times.start_time;
    if (times.end_time) scan_.end_time = times.end_time;
    if (scan_.start_time && scan_.end_time && *scan_.start_time >= *scan_.end_time)
      Refuse("the range of time is empty");
  }

  template <class Interval>
  void AddIntervals(std::vector<Interval>& intervals, std::vector<Interval> added) {
    if (intervals.empty()) {
      intervals = std::move(added);
      return;
    }
    compared_pairs_ += intervals.size() * added.size();
    if (compared_pairs_ > kMaxComparedPairs) RefuseIntervals();
    if (!edges_) edges_.emplace(table_.GetSchema());
    if (Intersect(intervals, added, *edges_)) return;
    is_empty_ = true;
    for (const Interval* const interval : {&intervals.front(), &added.front()}) {
      if (!BoundOf(*interval).empty()) some_row_ = BoundOf(*interval);
    }
  }

  static void AddRegexp(std::string& regexp, const std::string& added) {
    if (!regexp.empty()) {
      throw Error(Code::kBadScanSpec, "ROW REGEXP and VALUE REGEXP can each be given once");
    }
    regexp = added;
  }

  void AddPredicates(const AnyTest& any) {
    if (!scan_.predicates.empty() && (any.size() > 1 || !scan_.and_predicates)) {
      Refuse("a mixture of AND and OR needs parentheses");
    }
    scan_.and_predicates = any.size() == 1;
    for (const Test& test : any) scan_.predicates.push_back(test.predicate);
  }

  ScanSpec scan_;
  const Table& table_;
  std::optional<Edges> edges_;  // Made when they are first needed.
  size_t compared_pairs_ = 0;
  bool is_empty_ = false;  // The intervals share nothing.
  std::string some_row_;   // Then a key that the table could have, for an interval without rows.
};

}  // namespace

ScanSpec ScanOf(const Select& select, const Table& table) {
  ScanBuilder builder(select.scan, table);
  for (const AnyTest& any : select.where) builder.Add(any);
  return std::move(builder).Finish();
}

}  // namespace colonnade::hql
