#include "table/read/backward_rows.h"

#include <algorithm>
#include <cassert>
#include <string>
#include <vector>

#include "colonnade/internal/arena.h"
#include "table/cells/cell_codec.h"

namespace colonnade {
namespace {

constexpr size_t kMaxGatheredEntries = 1024;
constexpr size_t kMaxGatheredBytes = size_t{256} << 10;

class BackwardRows final : public CellSource {
 public:
  BackwardRows(CellSourcePtr backward, std::function<CellSourcePtr(std::string_view)> read_forward)
      : backward_(std::move(backward)), read_forward_(std::move(read_forward)) {
    Show();
  }

  void Next() override {
    assert(entry() != nullptr);
    if (forward_) {
      forward_->Next();
    } else {
      ++next_;
    }
    Show();
  }

  void SkipTo(std::string_view boundary) override {
    assert(entry() != nullptr);
    if (forward_) forward_->SkipTo(boundary);
    while (next_ < gathered_.size() && gathered_[next_].column_key < boundary) ++next_;
    Show();
  }

 private:
  // Shows the current entry of this row or, if that has ended, the first of the next.
  void Show() {
    while (true) {
      if (next_ < gathered_.size()) return SetEntry(&gathered_[next_]);
      if (forward_ && forward_->entry() != nullptr) return SetEntry(forward_->entry());
      if (backward_->entry() == nullptr) return SetEntry(nullptr);
      EnterRow();
    }
  }

  void EnterRow() {
    forward_.reset();
    gathered_.clear();
    arena_.Clear();
    next_ = 0;
    row_part_ = RowPartOf(backward_->entry()->column_key);
    std::string_view part = row_part_;
    const std::string_view row = ConsumePart(part, row_scratch_);
    for (const Entry* entry = backward_->entry();
         entry != nullptr && entry->column_key.starts_with(row_part_); entry = backward_->entry()) {
      if (gathered_.size() == kMaxGatheredEntries || arena_.bytes() > kMaxGatheredBytes) {
        gathered_.clear();
        backward_->SkipTo(BoundaryOutOf(row_part_, /*reverse=*/true));
        forward_ = read_forward_(row_part_);
        return;
      }
      Gather(*entry, row);
      backward_->Next();
    }
    // The versions of each column are in their order already, and a stable sort keeps that.
    std::ranges::stable_sort(gathered_, {}, &Entry::column_key);
  }

  void Gather(const Entry& entry, std::string_view row) {
    Entry& copy = gathered_.emplace_back(entry);
    copy.column_key = arena_.Copy(entry.column_key);
    if (!entry.visible) return;
    copy.cell.row = row;
    copy.cell.qualifier = arena_.Copy(entry.cell.qualifier);
    copy.cell.value = arena_.Copy(entry.cell.value);
  }

  const CellSourcePtr backward_;  // Beyond the current row.
  const std::function<CellSourcePtr(std::string_view)> read_forward_;
  std::string row_part_;
  std::string row_scratch_;
  // The current row is in one of these two.
  CellSourcePtr forward_;
  std::vector<Entry> gathered_;
  size_t next_ = 0;
  Arena arena_;
};

}  // namespace

CellSourcePtr WithForwardColumns(
    CellSourcePtr backward, std::function<CellSourcePtr(std::string_view row_part)> read_forward) {
  return std::make_unique<BackwardRows>(std::move(backward), std::move(read_forward));
}

}  // namespace colonnade
