#include "table/read/scan_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "exec/task.h"
#include "model/scan_rules.h"
#include "model/text.h"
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

const PatternMatcher& TermOf(const CellTest& test, TermKind kind) {
  return kind == TermKind::kValue ? test.value : test.qualifier;
}

const TermIndex* FindIndex(const CellTest& test, TermKind kind) {
  const std::vector<TermIndex>& indexes = test.family->term_indexes;
  const auto index = std::ranges::find(indexes, kind, &TermIndex::kind);
  return index == indexes.end() ? nullptr : &*index;
}

std::optional<TermKind> IndexServingAll(const std::vector<CellTest>& tests) {
  std::optional<TermKind> serving;
  for (const CellTest& test : tests) {
    const TermKind kind =
        test.value.pattern().kind == Pattern::Kind::kAny ? TermKind::kQualifier : TermKind::kValue;
    const Pattern& term = TermOf(test, kind).pattern();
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

Leg Joined(std::vector<Leg> legs) {
  if (legs.size() == 1) return std::move(legs.front());
  Leg joined;
  for (Leg& leg : legs) std::ranges::move(leg, std::back_inserter(joined));
  return joined;
}

}  // namespace

// Reads one range after another.
class ScanPlan::LegSource final : public CellSource {
 public:
  LegSource(const ScanPlan& plan, const Leg& leg, RowCandidatesPtr candidates, std::stop_token stop)
      : plan_(plan), unread_(leg), candidates_(std::move(candidates)), stop_(std::move(stop)) {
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
      cursor_options_{.reverse = spec.reverse, .fill_cache = !spec.do_not_cache},
      return_deletes_(spec.return_deletes),
      limits_(LimitsOf(spec)),
      tests_(TestsOf(spec, view_->layout, patterns)),
      selects_rows_(spec.predicates_select_rows && !tests_.empty()),
      served_by_(IndexServingAll(tests_)),
      filter_(FilterOf(spec, view_->layout, selects_rows_ ? std::vector<CellTest>() : tests_,
                       patterns)),
      gate_{.needs_all = spec.and_predicates},
      legs_(LegsOf(spec, view_->layout)) {
  if (selects_rows_ || served_by_ || (spec.and_predicates && tests_.size() > 1)) {
    for (const CellTest& test : tests_) {
      gate_.filters.push_back(CellFilter(view_->layout, {{test.family, test.qualifier}}, {test}));
      if (!selects_rows_) RestrictVersions(gate_.filters.back(), spec);
    }
  }
  if (selects_rows_ || limits_ == ScanLimits() || legs_.empty()) {
    Leg all = Joined(std::exchange(legs_, {}));
    legs_.push_back(selects_rows_ ? Union(std::move(all)) : std::move(all));
  }
  if (spec.reverse) {
    std::ranges::reverse(legs_);
    for (Leg& leg : legs_) std::ranges::reverse(leg);
  }
}

CellSourcePtr ScanPlan::Read(const Leg& leg, const std::stop_token& stop) const {
  RowCandidatesPtr candidates = Candidates(leg, stop);
  if (leg.size() == 1 && !candidates) return ReadRange(leg.front(), nullptr, stop);
  return std::make_unique<LegSource>(*this, leg, std::move(candidates), stop);
}

CellSourcePtr ScanPlan::ReadRange(const KeyRange& range, RowCandidates* candidates,
                                  const std::stop_token& stop) const {
  const auto gated = [&](CellSourcePtr source) {
    if (!is_gated()) return source;
    return Gated(std::move(source), *view_, gate_, candidates, range, cursor_options_, stop);
  };
  const auto with_markers = [&](CellSourcePtr cells) {
    if (!return_deletes_) return cells;
    std::vector<CellSourcePtr> sources;
    sources.push_back(ReadMarkers(*view_, filter_, range));
    sources.push_back(std::move(cells));
    return Merge(std::move(sources), /*reverse=*/false);
  };
  CellSourcePtr cells = ReadGroups(*view_, filter_, range, cursor_options_);
  // Predicates that select cells leave markers alone; those that select rows do not.
  return selects_rows_ ? gated(with_markers(std::move(cells)))
                       : with_markers(gated(std::move(cells)));
}

RowCandidatesPtr ScanPlan::Candidates(const Leg& leg, const std::stop_token& stop) const {
  if (!served_by_ || std::ranges::all_of(leg, &KeyRange::IsWithinOneRow)) return nullptr;
  // Candidates move one way, and only a union of ranges is sure to be in order.
  if (!selects_rows_ && leg.size() > 1) return nullptr;
  const CandidateOptions options{reverse(), workspace_bytes_ / tests_.size(), stop};
  std::vector<RowCandidatesPtr> inputs;
  for (const CellTest& test : tests_) {
    const TermIndex& index = *FindIndex(test, *served_by_);
    inputs.push_back(index.ready
                         ? RowsWithTerm(view_->reader, index, TermOf(test, *served_by_), options)
                         : nullptr);
  }
  return (gate_.needs_all ? RowsInAll : RowsInAny)(std::move(inputs), options);
}

}  // namespace colonnade
