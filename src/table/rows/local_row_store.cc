#include "table/rows/local_row_store.h"

#include <fmt/core.h>
#include <algorithm>
#include "model/ordered_bytes.h"
#include "model/text.h"
#include "table/cells/scanned_rows.h"
#include "table/maintenance/alter.h"
#include "table/maintenance/clock_setback.h"
#include "table/maintenance/table_loader.h"
#include "table/read/row_samples.h"
#include "table/read/scan.h"
#include "table/rows/cell_fetcher.h"
#include "table/rows/estimate.h"
#include "table/rows/local_access.h"
#include "table/rows/row_changes.h"
#include "table/rows/row_lookup.h"
#include "table/transactions/open_transaction.h"
#include "table/write/locked_row.h"
#include "table/write/table_transaction.h"

namespace colonnade {
namespace {

class LocalRowStore final : public RowStore {
 public:
  LocalRowStore(std::shared_ptr<Core> core, std::shared_ptr<TableState> state,
                std::shared_ptr<const Layout> layout, std::shared_ptr<OpenTransaction> transaction)
      : core_(std::move(core)),
        state_(std::move(state)),
        layout_(std::move(layout)),
        transaction_(std::move(transaction)) {
    for (const IndexLayout& index : layout_->indexes()) indexes_.push_back(index.definition());
  }

  uint32_t id() const override { return state_->id(); }
  const TableShape& shape() const override { return layout_->row_shape(); }
  const std::vector<IndexDefinition>& indexes() const override { return indexes_; }
  Workspace workspace() const override {
    return {core_->budget.sort_workspace(), core_->engine->scratch_directory()};
  }
  Limits limits() const override {
    constexpr size_t kLeastBytes = size_t{16} << 20;
    return {core_->limits.atomic_rows, std::max(core_->limits.commit_bytes, kLeastBytes)};
  }

  std::unique_ptr<RowAccess> Choose(const RowRead& read, const ReadContext& context) override {
    const TableViewPtr view = View(context);
    return ChooseLocalAccess(
        read, {{view, {}, context.stop, context.meter}, context.fill_cache, workspace()},
        [core = core_, view] { return ShardsOf(*core->engine, view->layout); });
  }

  std::unique_ptr<CellFetcher> Fetch(const CellChoice& cells, const ReadContext& context) override {
    return NewCellFetcher(View(context), cells, context);
  }

  Stream<CellView> FetchAll(const CellChoice& cells, const ReadContext& context) override {
    return ScanChosenCells(View(context), cells, context);
  }

  double EstimateRows() override {
    return colonnade::EstimateRows(*LocalSnapshot::View(core_, *state_), {KeyRange()});
  }

  int64_t EstimateBytes() override {
    const TableViewPtr view = LocalSnapshot::View(core_, *state_);
    uint64_t bytes = 0;
    for (const Space& space : view->layout.record().Spaces())
      bytes += view->reader.EstimateBytes(space, {});
    return static_cast<int64_t>(bytes);
  }

  std::vector<RowSample> SampleRows(std::string_view start, std::string_view end,
                                    uint64_t piece_bytes) override {
    const TableViewPtr view = LocalSnapshot::View(core_, *state_);
    return colonnade::SampleRows(*view, ShardsOf(*core_->engine, view->layout), start, end,
                                 piece_bytes);
  }

  void EditRow(std::string_view row, const std::stop_token& stop,
               absl::FunctionRef<std::vector<Cell>(LockedRow&)> body) override {
    assert(!transaction_ && shape().is_keyed_by_string());
    FollowClock(core_);
    EditLockedRow(
        *core_, *state_, row, stop, [this](const Layout& layout) { CheckSchema(layout); }, body);
  }

  void Edit(std::span<const std::string> likely_keys,
            absl::FunctionRef<void(RowTransaction&)> body) override {
    FollowClock(core_);
    std::optional<RowChanges> changes;  // The engine reads its values until the commit has ended.
    const auto compute = [&](const TableView& view, Claims& claims) {
      CheckSchema(view.layout);
      if (view.layout.has_ttl()) RaiseTo(state_->read_at, view.now);
      body(changes.emplace(view, claims, core_->limits, limits()));
      return changes->Finish();
    };
    if (transaction_) return transaction_->ReadAndWrite(state_, compute);

    std::vector<std::string_view> rows(likely_keys.begin(), likely_keys.end());
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
    DriveCommit(*core_, *state_, rows, Durability::kDurable, [&](Attempt& attempt) {
      const std::span<const Mutation> mutations =
          compute({attempt.txn, *state_, attempt.layout, attempt.now}, attempt.claims);
      attempt.claims.Check();
      ApplyMutations(attempt, mutations);
    });
  }

  // The numbers follow the clock in nanoseconds, so that processes seldom pick the same.
  int64_t GenerateKeys(size_t count) override {
    std::atomic<int64_t>& next = state_->next_generated_key;
    if (next == 0) {
      Stream last(StartScan(
          std::make_shared<ScanPlan>(View({}), ScanSpec{.cell_limit = 1, .reverse = true}, 0),
          /*keys_only=*/true, {}));
      const CellView* const cell = last.Next();
      std::string_view key = cell != nullptr ? cell->row : "";
      if (!key.empty()) RaiseTo(next, std::min(ConsumeInt64(key), INT64_MAX / 4 * 3) + 1);
    }
    RaiseTo(next, core_->expiry.Now());
    return next.fetch_add(static_cast<int64_t>(count));
  }

  void Truncate(const std::stop_token& stop) override {
    FollowClock(core_);
    if (!transaction_) return TruncateTable(core_, *state_, stop);
    // What could not be rolled back has no place in a transaction, so there it deletes each row.
    const TableViewPtr view = View({transaction_->SnapshotOf(state_)});
    Arena rows;
    std::vector<Mutation> deletes;
    for (ScannedRows stored(*view); const RowContents* const row = stored.Next();) {
      ThrowIfStopped(stop);
      deletes.push_back({.row = rows.Copy(row->row()),
                         .qualifier = {},
                         .value = {},
                         .kind = CellKind::kDeleteRow});
      if (rows.bytes() + deletes.size() * sizeof(Mutation) > limits().bytes)
        throw TooLargeForOneTransaction(limits());
    }
    transaction_->ReadAndWrite(
        state_, [&](const TableView& /*view*/, Claims& /*claims*/) { return std::span(deletes); });
  }

  std::unique_ptr<RowLoader> NewLoader() override {
    FollowClock(core_);
    return transaction_ ? nullptr : NewTableLoader(core_, state_, layout_);
  }

  std::unique_ptr<RowLookup> Prepare(const LookupRead& read) override {
    return NewRowLookup(core_, state_, layout_, transaction_, read);
  }

 private:
  TableViewPtr View(const ReadContext& context) const {
    TableViewPtr view = ViewForReading(core_, *state_, context.snapshot);
    CheckSchema(view->layout);
    return view;
  }

  void CheckSchema(const Layout& layout) const {
    if (layout.row_shape().generation() == shape().generation()) return;
    throw Error(Code::kSchemaGenerationMismatch,
                fmt::format("{} was altered while the statement ran: run it again",
                            Quoted(state_->path())));
  }

  const std::shared_ptr<Core> core_;
  const std::shared_ptr<TableState> state_;
  const std::shared_ptr<const Layout> layout_;
  const std::shared_ptr<OpenTransaction> transaction_;  // It may be null.
  std::vector<IndexDefinition> indexes_;
};

}  // namespace

std::shared_ptr<RowStore> NewLocalRowStore(std::shared_ptr<Core> core,
                                           std::shared_ptr<TableState> state,
                                           const std::shared_ptr<const Snapshot>& snapshot,
                                           std::shared_ptr<OpenTransaction> transaction) {
  core->owner.Check();
  std::shared_ptr<const Layout> layout;
  if (snapshot) {
    const TableViewPtr view = LocalSnapshot::View(core, *state, snapshot);
    layout = {view, &view->layout};
  } else {
    layout = state->layout();  // Opening the table has just brought that up to date.
  }
  return std::make_shared<LocalRowStore>(std::move(core), std::move(state), std::move(layout),
                                         std::move(transaction));
}

TableViewPtr ViewForReading(const std::shared_ptr<Core>& core, TableState& table,
                            const std::shared_ptr<const Snapshot>& snapshot) {
  core->owner.Check();
  FollowClock(core);
  TableViewPtr view = LocalSnapshot::View(core, table, snapshot);
  // A snapshot from before a setback of the clock keeps its time, but that time is over.
  if (view->layout.has_ttl()) RaiseTo(table.read_at, std::min(view->now, core->expiry.Now()));
  return view;
}

std::vector<Shard> ShardsOf(Engine& engine, const Layout& layout) {
  std::vector<Shard> most(1);
  for (const auto& [name, space] : layout.record().groups) {
    std::vector<Shard> shards = engine.Shards(space);
    if (shards.size() >= most.size()) most = std::move(shards);
  }
  return most;
}

}  // namespace colonnade
