#include "table/write/locked_row.h"

#include <cassert>
#include <optional>

#include "exec/task.h"
#include "table/maintenance/clock_setback.h"
#include "table/read/scan_plan.h"
#include "table/typed/typed_cells.h"
#include "table/write/commit.h"
#include "table/write/table_transaction.h"

namespace colonnade {
namespace {

class AttemptedRow final : public LockedRow {
 public:
  AttemptedRow(const Attempt& attempt, std::string_view row, std::stop_token stop)
      : txn_(attempt.txn),
        view_(std::make_shared<TableView>(attempt.txn, attempt.table, attempt.layout, attempt.now)),
        row_(row),
        stop_(std::move(stop)) {}

  Timestamp DrawTimestamp() override { return view_->layout.Rounded(txn_.DrawTimestamps(1)); }

  void Read(const ScanSpec& spec, absl::FunctionRef<bool(const CellView&)> visit) override {
    const ScanPlan plan(view_, spec, /*workspace_bytes=*/0, stop_);
    assert(plan.limits() == ScanLimits());
    CellPresenter present(view_->layout.shared_row_shape());
    const CellSourcePtr cells = plan.Read(plan.segments().front(), stop_);
    for (; const CellSource::Entry* const entry = cells->entry(); cells->Next()) {
      ThrowIfStopped(stop_);
      if (!entry->visible) continue;
      assert(entry->cell.row == row_);
      if (!visit(present(entry->cell))) return;
    }
  }

 private:
  EngineTransaction& txn_;
  const TableViewPtr view_;
  const std::string_view row_;
  const std::stop_token stop_;
};

}  // namespace

void EditLockedRow(Core& core, TableState& table, std::string_view row, const std::stop_token& stop,
                   absl::FunctionRef<void(const Layout&)> check,
                   absl::FunctionRef<std::vector<Cell>(LockedRow&)> body) {
  // The engine reads the values of these two until the commit has ended.
  std::vector<Cell> cells;
  std::optional<TypedMutations> typed;
  DriveCommit(core, table, {&row, 1}, Durability::kDurable, [&](Attempt& attempt) {
    check(attempt.layout);
    if (attempt.layout.has_ttl()) RaiseTo(table.read_at, attempt.now);
    AttemptedRow locked(attempt, row, stop);
    cells = body(locked);
    if (cells.empty()) return;
    std::vector<CellView> views;
    views.reserve(cells.size());
    for (const Cell& cell : cells) views.push_back(cell.view());
    CheckConditionalWrite(row, views);
    std::span<const CellView> stored = views;
    if (attempt.layout.shape()) {
      typed.emplace(*attempt.layout.shape());
      for (const CellView& cell : views) typed->Add(cell);
      stored = typed->Finish();
    }
    ApplyMutations(attempt, ToMutations(stored, attempt.layout, core.limits));
  });
}

}  // namespace colonnade
