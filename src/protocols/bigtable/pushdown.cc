#include "protocols/bigtable/pushdown.h"

#include <algorithm>

namespace colonnade::bigtable {
namespace {

// Returns the closest pattern that every qualifier of a range matches.
Pattern PatternOf(const ByteRange& qualifiers) {
  if (qualifiers.is_single()) return Pattern::Exact(qualifiers.start);
  if (!qualifiers.end) return {};
  std::string shared(qualifiers.start.begin(),
                     std::ranges::mismatch(qualifiers.start, *qualifiers.end).in1);
  return shared.empty() ? Pattern() : Pattern::Prefix(std::move(shared));
}

RowInterval IntervalOf(const ByteRange& rows) {
  if (rows.is_single()) return RowInterval::Single(rows.start);
  return {.start = rows.start, .end = rows.end.value_or(""), .end_inclusive = false};
}

int32_t LeastLimit(int32_t limit, int32_t other) {
  return limit == 0 ? other : std::min(limit, other);
}

}  // namespace

Pushdown::Pushdown(const Schema& schema) : schema_(schema) {
  // A scan would count the versions of such a family from the wrong end.
  if (std::ranges::any_of(schema.families, [](const Family& family) {
        return !family.dropped && family.options.oldest_first == true;
      }))
    has_same_rows_ = has_same_columns_ = false;
}

void Pushdown::KeepRows(const ByteRange& rows) {
  is_whole_filter_ = false;
  if (!needs_all_rows_) rows_ = rows_.Intersect(rows);
}

void Pushdown::KeepFamilies(absl::FunctionRef<bool(std::string_view name)> is_kept) {
  if (needs_all_columns_) return;
  if (!families_) {
    families_.emplace();
    for (const Family& family : schema_.families) {
      if (!family.dropped) families_->push_back(family.name);
    }
  }
  std::erase_if(*families_, [is_kept](std::string_view name) { return !is_kept(name); });
}

void Pushdown::KeepQualifiers(const ByteRange& qualifiers, bool is_exact) {
  if (needs_all_columns_) return;
  KeepFamilies([](std::string_view /*name*/) { return true; });
  qualifiers_ = qualifiers_.Intersect(qualifiers);
  if (!is_exact) is_whole_filter_ = has_same_rows_ = false;
}

void Pushdown::KeepTimes(TimeRange times) {
  if (needs_all_versions_) return NoteDroppedVersions();
  times_ = {std::max(times_.first, times.first), std::min(times_.last, times.last)};
}

void Pushdown::KeepFirstOfColumn(int32_t cells) {
  needs_all_versions_ = true;
  if (!has_same_columns_) return NoteDroppedVersions();
  versions_ = LeastLimit(versions_, cells);
}

// The first cells of a row are among the first of each family.
void Pushdown::KeepFirstOfRow(int32_t cells) {
  if (has_same_rows_) cells_per_family_ = cells;
  NoteRowOffset();
}

void Pushdown::StripValues() {
  if (!needs_values_) keys_only_ = true;
}

void Pushdown::NoteTestOfValues() {
  NoteDroppedVersions();
  needs_values_ = true;
}

void Pushdown::NoteRowOffset() {
  NoteDroppedVersions();
  needs_all_columns_ = needs_all_versions_ = true;
}

void Pushdown::NoteAnything() {
  NoteRowOffset();
  needs_values_ = needs_all_rows_ = true;
}

void Pushdown::NoteDroppedVersions() {
  is_whole_filter_ = has_same_rows_ = has_same_columns_ = false;
}

std::optional<ScanSpec> Pushdown::ScanOf(std::span<const ByteRange> rows) const {
  if ((families_ && families_->empty()) || qualifiers_.empty() || times_.first > times_.last)
    return std::nullopt;
  ScanSpec spec{
      .versions = versions_, .cell_limit_per_family = cells_per_family_, .keys_only = keys_only_};
  if (times_.first != INT64_MIN) spec.start_time = times_.first;
  if (times_.last != INT64_MAX) spec.end_time = times_.last + 1;
  for (const std::string_view family : families_.value_or(std::vector<std::string_view>()))
    spec.columns.push_back({std::string(family), PatternOf(qualifiers_)});

  // Within single rows and one family, a scan can seek to any range of qualifiers.
  const bool seeks_qualifiers = spec.columns.size() == 1 && !qualifiers_.is_everything() &&
                                !qualifiers_.is_single() &&
                                std::ranges::all_of(rows, &ByteRange::is_single);
  for (const ByteRange& wanted : rows) {
    const ByteRange range = wanted.Intersect(rows_);
    if (range.empty() || range.end == std::string_view("\0", 1)) continue;  // No row is empty.
    if (seeks_qualifiers) {
      const std::string& family = spec.columns.front().family;
      spec.cell_intervals.push_back({{range.start, family, qualifiers_.start},
                                     {range.start, family, qualifiers_.end, !qualifiers_.end}});
    } else {
      spec.row_intervals.push_back(IntervalOf(range));
    }
  }
  if (spec.row_intervals.empty() && spec.cell_intervals.empty()) return std::nullopt;
  return spec;
}

}  // namespace colonnade::bigtable
