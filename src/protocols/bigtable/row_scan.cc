#include "protocols/bigtable/row_scan.h"

#include <algorithm>

#include "exec/task.h"

namespace colonnade::bigtable {

RowScan::RowScan(const Call& call, Table& table, const Schema& schema, const ScanSpec& spec,
                 std::shared_ptr<const Snapshot> snapshot, std::string listed_as)
    : call_(call),
      scanner_(server::StartScanner(call.request.session(), std::move(listed_as),
                                    {.snapshot = std::move(snapshot)},
                                    [&](const ReadOptions& options) {
                                      return Selection(table.Scan(spec, options).Release(), {});
                                    })),
      block_(schema) {}

bool RowScan::NextRow() {
  if (unread_.empty() && !has_ended_) Fetch();
  if (unread_.empty()) return false;
  row_ = unread_.front().row;
  return true;
}

void RowScan::ReadRow(Filter::BlockTaker take) {
  while (true) {
    ThrowIfStopped(call_.request.stop());
    const std::span<const CellView> cells(
        unread_.begin(),
        std::ranges::find_if(unread_, [this](const CellView& cell) { return cell.row != row_; }));
    unread_ = unread_.subspan(cells.size());
    const bool is_last = !unread_.empty() || !block_.has_cut_row();
    if (!take(cells, is_last) || is_last) return;
    Fetch();
  }
}

// It waits for no more than the end of a row, since the next may be far off and not wanted.
void RowScan::Fetch() {
  block_.Clear();
  bool has_room = true;
  const auto add = [&](const CellView& cell) { return has_room = block_.Add(cell); };
  has_ended_ = scanner_->FetchLoaded(add);
  if (!has_ended_ && has_room) {
    block_.EndWithThisRow();
    has_ended_ = scanner_->Fetch(add, call_.request.stop());
  }
  unread_ = block_.Finish();
  if (!has_ended_ && !lease_) lease_.emplace(call_.request.host().reaper(), scanner_);
}

}  // namespace colonnade::bigtable
