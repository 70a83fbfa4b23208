#include "table/read/intervals.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/text.h"
#include "table/cells/cell_codec.h"

namespace colonnade {
namespace {

void CheckRowOrder(const std::string& start, const std::string& end) {
  if (end.empty() || start <= end) return;
  throw Error(Code::kBadScanSpec,
              fmt::format("the start row {} is after the end row {}", Quoted(start), Quoted(end)));
}

[[noreturn]] void ThrowOpenPoint(const std::string& row) {
  throw Error(Code::kBadScanSpec,
              fmt::format("an interval in the row {} starts where it ends, and excludes both",
                          Quoted(row)));
}

KeyRange KeysOfRow(std::string_view row) { return KeyRange::Prefix(EncodePart(row)); }

KeyRange KeysOf(const RowInterval& interval) {
  CheckRowOrder(interval.start, interval.end);
  KeyRange keys;
  if (!interval.start.empty()) {
    if (interval.start == interval.end && !interval.start_inclusive && !interval.end_inclusive) {
      ThrowOpenPoint(interval.start);
    }
    KeyRange row = KeysOfRow(interval.start);
    keys.begin = std::move(interval.start_inclusive ? row.begin : row.end);
  }
  if (!interval.end.empty()) {
    KeyRange row = KeysOfRow(interval.end);
    keys.end = std::move(interval.end_inclusive ? row.end : row.begin);
  }
  return keys;
}

// Returns the boundary that a bound stands for, or nothing if it is open.
std::string BoundaryOf(const CellBound& bound, bool is_start, const Layout& layout) {
  if (bound.row.empty()) return {};
  KeyRange named = KeysOfRow(bound.row);
  if (bound.family.empty()) return is_start ? named.begin : named.end;
  const uint8_t family = layout.GetFamily(bound.family, Code::kBadCellInterval).id;
  named = KeyRange::Prefix(bound.qualifier ? ColumnKey(named.begin, family, *bound.qualifier)
                                           : FamilyKey(named.begin, family));
  // No column comes before the unqualified one, so it starts where its family does.
  if (bound.qualifier && bound.qualifier->empty()) named.begin.pop_back();
  return bound.inclusive == is_start ? named.begin : named.end;
}

KeyRange KeysOf(const CellInterval& interval, const Layout& layout) {
  const auto& [start, end] = interval;
  CheckRowOrder(start.row, end.row);
  if (!start.row.empty() && start == end && !start.inclusive) ThrowOpenPoint(start.row);
  KeyRange keys{BoundaryOf(start, true, layout), BoundaryOf(end, false, layout)};
  // A family starts where the one before it ends, so boundaries alone cannot tell their order.
  const auto id_of = [&](const CellBound& bound) { return layout.FindFamily(bound.family)->id; };
  const bool has_two_families =
      !start.row.empty() && start.row == end.row && !start.family.empty() && !end.family.empty();
  if ((!keys.end.empty() && keys.begin > keys.end) ||
      (has_two_families && id_of(start) > id_of(end))) {
    throw Error(Code::kBadCellInterval,
                fmt::format("in the row {}, the start column comes after the end column",
                            Quoted(start.row)));
  }
  return keys;
}

}  // namespace

std::vector<Segment> SegmentsOf(const ScanSpec& spec, const Layout& layout) {
  if (spec.row_intervals.empty() && spec.cell_intervals.empty()) return {Segment(1)};
  std::vector<Segment> segments;
  const auto add = [&segments](KeyRange keys) {
    if (!keys.empty()) segments.emplace_back().push_back(std::move(keys));
  };
  Segment gathered;
  for (const RowInterval& interval : spec.row_intervals) {
    if (spec.scan_and_filter_rows && !interval.start.empty() && interval.start == interval.end) {
      gathered.push_back(KeysOfRow(interval.start));
    } else {
      add(KeysOf(interval));
    }
  }
  for (const CellInterval& interval : spec.cell_intervals) add(KeysOf(interval, layout));
  if (!gathered.empty()) segments.push_back(Union(std::move(gathered)));
  return segments;
}

}  // namespace colonnade
