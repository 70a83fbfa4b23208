#include "table/rows/cell_reader.h"

#include "exec/task.h"
#include "table/read/group_source.h"

namespace colonnade {

WantedCells::WantedCells(const Layout& layout, const std::vector<CellFilter::Column>& columns,
                         int32_t versions, const TimeRange& times)
    : columns_(columns), filter_(layout, columns, {}) {
  filter_.versions = versions;
  filter_.start_time = times.start.value_or(filter_.start_time);
  filter_.end_time = times.end;
}

WantedCells WantedCells::Of(const Layout& layout, const CellChoice& choice,
                            PatternCompiler& patterns) {
  return {layout, CellFilter::Selected(layout, choice.columns, patterns), choice.versions,
          choice.times};
}

bool WantedCells::UseCopiesOf(const IndexLayout* index) {
  if (index == nullptr || filter_.end_time ||
      filter_.IsTooOld(std::numeric_limits<Timestamp>::min())) {
    return false;
  }
  std::vector<Need> needs(index->columns.size());
  for (const auto& [family, qualifier] : columns_) {
    const bool is_family = qualifier.matches_anything();
    const size_t at = index->Find({std::string(family->name), qualifier.pattern().text});
    if (at == needs.size() || (!is_family && qualifier.pattern().kind != Pattern::Kind::kExact) ||
        (filter_.versions != 1 && !family->timestamp_in_value)) {
      return false;
    }
    needs[at] = std::max(needs[at], is_family ? Need::kFamily : Need::kColumn);
  }
  index_ = index;
  needs_ = std::move(needs);
  return true;
}

void CellReader::Sweep(KeyRange range, bool reverse) {
  ThrowIfStopped(stop_);
  sweep_ = std::move(range);
  options_.reverse = reverse;
  source_.reset();
}

std::string_view CellReader::NextRowAfter(std::string_view row_part) {
  ThrowIfStopped(stop_);
  CellSource& source = Swept();
  if (!row_part.empty() && source.entry() != nullptr &&
      source.entry()->column_key.starts_with(row_part)) {
    source.SkipTo(BoundaryOutOf(row_part, options_.reverse));
  }
  return source.entry() == nullptr ? std::string_view() : RowPartOf(source.entry()->column_key);
}

bool CellReader::Open(std::string_view row_part, Field copies) {
  row_part_ = row_part;
  is_on_given_cell_ = false;
  reads_copies_ = wanted_.index_ != nullptr && copies && TakeCopies(*copies);
  if (reads_copies_) return false;
  if (!sweep_) {
    source_ = ReadGroups(view_, wanted_.filter_, KeyRange::Prefix(row_part), options_);
  } else if (CellSource& source = Swept();
             source.entry() != nullptr && !source.entry()->column_key.starts_with(row_part)) {
    source.SkipTo(BoundaryInto(row_part, options_.reverse));
  }
  return true;
}

const CellView* CellReader::Next() {
  if (reads_copies_) {
    while (next_copy_ < copies_.size()) {
      const size_t at = next_copy_++;
      if (wanted_.needs_[at] == WantedCells::Need::kNothing || !copies_[at].version) continue;
      copy_ = CellOf(*wanted_.index_, at, *copies_[at].version, copy_.row);
      return &copy_;
    }
    return nullptr;
  }
  if (std::exchange(is_on_given_cell_, false)) source_->Next();
  for (; source_->entry() != nullptr && source_->entry()->column_key.starts_with(row_part_);
       source_->Next()) {
    ThrowIfStopped(stop_);
    is_on_given_cell_ = source_->entry()->visible;
    if (is_on_given_cell_) return &source_->entry()->cell;
  }
  return nullptr;
}

CellSource& CellReader::Swept() {
  if (!source_) source_ = ReadGroups(view_, wanted_.filter_, *sweep_, options_);
  return *source_;
}

bool CellReader::TakeCopies(std::string_view copies) {
  DecodeCopies(*wanted_.index_, copies, copies_);
  for (size_t at = 0; at < copies_.size(); ++at) {
    if (wanted_.needs_[at] == WantedCells::Need::kFamily && !copies_[at].is_alone) return false;
  }
  std::string_view row = row_part_;
  copy_.row = ConsumePart(row, row_scratch_);
  next_copy_ = 0;
  return true;
}

}  // namespace colonnade
