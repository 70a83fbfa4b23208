#include "table/read/row_filter.h"

#include <cassert>

#include "exec/task.h"
#include "table/read/group_source.h"

namespace colonnade {
namespace {

// A row is judged as a whole, even if the range cuts it.
KeyRange WholeRowsOf(const KeyRange& range) {
  const auto row_of = [](std::string_view boundary) {
    return PartSize(boundary) == 0 ? KeyRange{std::string(boundary), std::string(boundary)}
                                   : KeyRange::Prefix(RowPartOf(boundary));
  };
  return {row_of(range.begin).begin, row_of(range.end).end};
}

// Each filter has a source of its own, a probe, which moves through the rows in step with
// `source_`. At each new row, the probes look for a visible cell in it, and the row is skipped
// unless enough of them find one.
class RowFilterSource final : public CellSource {
 public:
  RowFilterSource(CellSourcePtr source, const TableView& view, const RowFilter& row_filter,
                  RowCandidates* candidates, const KeyRange& range, CursorOptions options,
                  std::stop_token stop)
      : source_(std::move(source)),
        needs_all_(row_filter.needs_all),
        candidates_(candidates),
        reverse_(options.reverse),
        stop_(std::move(stop)) {
    const KeyRange rows = WholeRowsOf(range);
    for (const CellFilter& filter : row_filter.filters) {
      probes_.push_back(ReadGroups(view, filter, rows, options));
    }
    FindAdmittedRow();
  }

  void Next() override {
    assert(entry() != nullptr);
    source_->Next();
    FindAdmittedRow();
  }

  void SkipTo(std::string_view boundary) override {
    assert(entry() != nullptr);
    source_->SkipTo(boundary);
    FindAdmittedRow();
  }

 private:
  void FindAdmittedRow() {
    while (const Entry* const entry = source_->entry()) {
      if (!admitted_.empty() && entry->column_key.starts_with(admitted_)) return SetEntry(entry);
      ThrowIfStopped(stop_);
      const std::string row(RowPartOf(entry->column_key));
      const std::optional<std::string> candidate = candidates_ ? candidates_->FirstFrom(row) : row;
      if (!candidate) break;
      if (*candidate != row) {
        source_->SkipTo(BoundaryInto(*candidate, reverse_));
      } else if (Admits(row)) {
        admitted_ = row;
      } else {
        source_->SkipTo(BoundaryOutOf(row, reverse_));
      }
    }
    SetEntry(nullptr);
  }

  bool Admits(std::string_view row) {
    for (const CellSourcePtr& probe : probes_) {
      if (FindsCell(*probe, row) != needs_all_) return !needs_all_;
    }
    return needs_all_;
  }

  bool FindsCell(CellSource& probe, std::string_view row) {
    if (probe.entry() != nullptr) probe.SkipTo(BoundaryInto(row, reverse_));
    for (; probe.entry() != nullptr && probe.entry()->column_key.starts_with(row); probe.Next()) {
      if (probe.entry()->visible) return true;
      ThrowIfStopped(stop_);
    }
    return false;
  }

  const CellSourcePtr source_;
  const bool needs_all_;
  RowCandidates* const candidates_;
  const bool reverse_;
  const std::stop_token stop_;
  std::vector<CellSourcePtr> probes_;
  std::string admitted_;  // The last row that was admitted, as a part.
};

}  // namespace

CellSourcePtr FilterRows(CellSourcePtr source, const TableView& view, const RowFilter& row_filter,
                         RowCandidates* candidates, const KeyRange& range, CursorOptions options,
                         std::stop_token stop) {
  if (source->entry() == nullptr) return source;
  return std::make_unique<RowFilterSource>(std::move(source), view, row_filter, candidates, range,
                                           options, std::move(stop));
}

}  // namespace colonnade
