#include "table/read/scan_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "exec/task.h"
#include "model/scan_rules.h"
#include "model/text.h"
#include "table/read/backward_rows.h"
#include "table/read/group_source.h"
#include "table/read/marker_source.h"

namespace colonnade {
namespace {

ScanLimits LimitsOf(const ScanSpec& spec) {
  CheckScanShape(spec);
  return {spec.row_offset, spec.cell_offset, spec.row_limit, spec.cell_limit,
          spec.cell_limit_per_family};
}

std::vector<CellTest> TestsOf(const ScanSpec& spec, const Layout& layout,
                              PatternCompiler& patterns) {
  std::vector<CellTest> tests;
  for (const ColumnPredicate& predicate : spec.predicates) {
    if (predicate.family.empty()) {
      throw Error(Code::kBadScanSpec, "a column predicate needs a family");
    }
    const FamilyLayout& family = layout.GetFamily(predicate.family, Code::kUnknownFamily);
    if (family.is_counter) {
      throw Error(Code::kBadScanSpec, fmt::format("a column predicate cannot test the counter {}",
                                                  Quoted(family.name)));
    }
    tests.push_back(
        {&family, patterns.Compile(predicate.qualifier), patterns.Compile(predicate.value)});
  }
  return tests;
}

const PatternMatcher& IndexedPatternOf(const CellTest& test, FamilyIndexKind kind) {
  return kind == FamilyIndexKind::kValue ? test.value : test.qualifier;
}

const FamilyIndex* FindIndex(const CellTest& test, FamilyIndexKind kind) {
  const std::vector<FamilyIndex>& indexes = test.family->family_indexes;
  const auto index = std::ranges::find(indexes, kind, &FamilyIndex::kind);
  return index == indexes.end() ? nullptr : &*index;
}

std::optional<FamilyIndexKind> IndexServingAll(const std::vector<CellTest>& tests) {
  std::optional<FamilyIndexKind> serving;
  for (const CellTest& test : tests) {
    const FamilyIndexKind kind = test.value.pattern().kind == Pattern::Kind::kAny
                                     ? FamilyIndexKind::kQualifier
                                     : FamilyIndexKind::kValue;
    const Pattern& term = IndexedPatternOf(test, kind).pattern();
    if (term.kind == Pattern::Kind::kAny || serving.value_or(kind) != kind ||
        FindIndex(test, kind) == nullptr ||
        (term.kind == Pattern::Kind::kRegex && LeadingLiteral(term.text).empty())) {
      return std::nullopt;
    }
    serving = kind;
  }
  return serving;
}

// `tests` are those that select cells. They bring their families, and admit no other.
std::vector<CellFilter::Column> ColumnsOf(const ScanSpec& spec, const Layout& layout,
                                          const std::vector<CellTest>& tests,
                                          PatternCompiler& patterns) {
  std::vector<CellFilter::Column> columns;
  for (const ColumnSelector& selector : spec.columns) {
    const FamilyLayout& family = layout.GetFamily(selector.family, Code::kUnknownFamily);
    if (!tests.empty() && std::ranges::count(tests, &family, &CellTest::family) == 0) {
      throw Error(Code::kBadScanSpec,
                  fmt::format("the selected column {} is in no predicate: predicates select cells, "
                              "unless predicates_select_rows is set",
                              Quoted(family.name)));
    }
    columns.push_back({&family, patterns.Compile(selector.qualifier)});
  }
  for (const CellTest& test : tests) {
    if (std::ranges::count(columns, test.family, &CellFilter::Column::family) == 0) {
      columns.push_back({test.family});
    }
  }
  return columns.empty() ? CellFilter::AllColumns(layout) : std::move(columns);
}

void RestrictVersions(CellFilter& filter, const ScanSpec& spec) {
  filter.start_time = spec.start_time.value_or(filter.start_time);
  filter.end_time = spec.end_time;
  filter.versions = spec.versions;
}

CellFilter FilterOf(const ScanSpec& spec, const Layout& layout, const std::vector<CellTest>& tests,
                    PatternCompiler& patterns) {
  CellFilter filter(layout, ColumnsOf(spec, layout, tests, patterns), tests);
  RestrictVersions(filter, spec);
  if (!spec.row_regexp.empty()) filter.row = patterns.Compile(Pattern::Regex(spec.row_regexp));
  if (!spec.value_regexp.empty())
    filter.value = patterns.Compile(Pattern::Regex(spec.value_regexp));
  return filter;
}

Segment Joined(std::vector<Segment> segments) {
  if (segments.size() == 1) return std::move(segments.front());
  Segment joined;
  for (Segment& segment : segments) std::ranges::move(segment, std::back_inserter(joined));
  return joined;
}

}  // namespace

// Reads one range after another.
class ScanPlan::SegmentSource final : public CellSource {
 public:
  SegmentSource(const ScanPlan& plan, const Segment& segment, RowCandidatesPtr candidates,
                std::stop_token stop)
      : plan_(plan), unread_(segment), candidates_(std::move(candidates)), stop_(std::move(stop)) {
    TakeEntry();
  }

  void Next() override {
    source_->Next();
    TakeEntry();
  }

  // The ranges need not be in order, so a skip ends with its range.
  void SkipTo(std::string_view boundary) override {
    source_->SkipTo(boundary);
    TakeEntry();
  }

 private:
  void TakeEntry() {
    while (!source_ || source_->entry() == nullptr) {
      if (unread_.empty()) return SetEntry(nullptr);
      ThrowIfStopped(stop_);
      source_ = plan_.ReadRange(unread_.front(), candidates_.get(), stop_);
      unread_ = unread_.subspan(1);
    }
    SetEntry(source_->entry());
  }

  const ScanPlan& plan_;
  std::span<const KeyRange> unread_;
  const RowCandidatesPtr candidates_;
  const std::stop_token stop_;
  CellSourcePtr source_;
};

ScanPlan::ScanPlan(TableViewPtr view, const ScanSpec& spec, size_t workspace_bytes,
                   const std::stop_token& stop)
    : ScanPlan(std::move(view), spec, workspace_bytes, PatternCompiler(stop)) {}

ScanPlan::ScanPlan(TableViewPtr view, const ScanSpec& spec, size_t workspace_bytes,
                   PatternCompiler patterns)
    : view_(std::move(view)),
      workspace_bytes_(workspace_bytes),
      cursor_options_{.reverse = spec.reverse || spec.reverse_rows,
                      .fill_cache = !spec.do_not_cache},
      reverses_columns_(spec.reverse),
      return_deletes_(spec.return_deletes),
      limits_(LimitsOf(spec)),
      tests_(TestsOf(spec, view_->layout, patterns)),
      selects_rows_(spec.predicates_select_rows && !tests_.empty()),
      served_by_(IndexServingAll(tests_)),
      filter_(FilterOf(spec, view_->layout, selects_rows_ ? std::vector<CellTest>() : tests_,
                       patterns)),
      row_filter_{.needs_all = spec.and_predicates},
      segments_(SegmentsOf(spec, view_->layout)) {
  if (selects_rows_ || served_by_ || (spec.and_predicates && tests_.size() > 1)) {
    for (const CellTest& test : tests_) {
      row_filter_.filters.push_back(
          CellFilter(view_->layout, {{test.family, test.qualifier}}, {test}));
      if (!selects_rows_) RestrictVersions(row_filter_.filters.back(), spec);
    }
  }
  if (selects_rows_ || limits_ == ScanLimits() || segments_.empty()) {
    Segment all = Joined(std::exchange(segments_, {}));
    segments_.push_back(selects_rows_ ? Union(std::move(all)) : std::move(all));
  }
  if (reverse()) {
    std::ranges::reverse(segments_);
    for (Segment& segment : segments_) std::ranges::reverse(segment);
  }
}

CellSourcePtr ScanPlan::Read(const Segment& segment, const std::stop_token& stop) const {
  RowCandidatesPtr candidates = Candidates(segment, stop);
  if (segment.size() == 1 && !candidates) return ReadRange(segment.front(), nullptr, stop);
  return std::make_unique<SegmentSource>(*this, segment, std::move(candidates), stop);
}

CellSourcePtr ScanPlan::ReadRange(const KeyRange& range, RowCandidates* candidates,
                                  const std::stop_token& stop) const {
  if (reverse() == reverses_columns_) return ReadOneWay(range, candidates, cursor_options_, stop);
  const auto read_forward = [this, stop](const KeyRange& keys) {
    return ReadOneWay(keys, nullptr, {.fill_cache = cursor_options_.fill_cache}, stop);
  };
  if (range.IsWithinOneRow()) return read_forward(range);
  return WithForwardColumns(ReadOneWay(range, candidates, cursor_options_, stop),
                            [read_forward, range](std::string_view row_part) {
                              return read_forward(range.Intersect(KeyRange::Prefix(row_part)));
                            });
}

CellSourcePtr ScanPlan::ReadOneWay(const KeyRange& range, RowCandidates* candidates,
                                   CursorOptions options, const std::stop_token& stop) const {
  const auto with_row_filter = [&](CellSourcePtr source) {
    if (!has_row_filter()) return source;
    return FilterRows(std::move(source), *view_, row_filter_, candidates, range, options, stop);
  };
  const auto with_markers = [&](CellSourcePtr cells) {
    if (!return_deletes_) return cells;
    std::vector<CellSourcePtr> sources;
    sources.push_back(ReadMarkers(*view_, filter_, range));
    sources.push_back(std::move(cells));
    return Merge(std::move(sources), /*reverse=*/false);
  };
  CellSourcePtr cells = ReadGroups(*view_, filter_, range, options);
  // Predicates that select cells leave markers alone; those that select rows do not.
  return selects_rows_ ? with_row_filter(with_markers(std::move(cells)))
                       : with_markers(with_row_filter(std::move(cells)));
}

RowCandidatesPtr ScanPlan::Candidates(const Segment& segment, const std::stop_token& stop) const {
  if (!served_by_ || std::ranges::all_of(segment, &KeyRange::IsWithinOneRow)) return nullptr;
  // Candidates move one way, and only a union of ranges is sure to be in order.
  if (!selects_rows_ && segment.size() > 1) return nullptr;
  std::vector<IndexReaderPtr> inputs;
  for (const CellTest& test : tests_) {
    const FamilyIndex& index = *FindIndex(test, *served_by_);
    IndexReaderPtr rows =
        index.ready ? RowsMatching({view_, {}, stop}, index, IndexedPatternOf(test, *served_by_),
                                   reverse(), workspace_bytes_ / tests_.size())
                    : nullptr;
    if (rows) {
      inputs.push_back(std::move(rows));
    } else if (!row_filter_.needs_all) {
      return nullptr;
    }
  }
  if (inputs.empty()) return nullptr;
  return std::make_unique<RowCandidates>(row_filter_.needs_all ? Intersect(std::move(inputs))
                                                               : Merge(std::move(inputs)));
}

}  // namespace colonnade
