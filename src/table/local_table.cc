#include "table/local_table.h"

#include "exec/task.h"
#include "model/query_rules.h"
#include "model/text.h"
#include "query/row_query.h"
#include "table/cells/row_contents.h"
#include "table/changes/change_reader.h"
#include "table/maintenance/alter.h"
#include "table/maintenance/clock_setback.h"
#include "table/maintenance/sweep.h"
#include "table/maintenance/verify.h"
#include "table/read/page_reader.h"
#include "table/read/row_count.h"
#include "table/read/scan.h"
#include "table/rows/access.h"
#include "table/rows/local_row_store.h"
#include "table/rows/remote_rows.h"
#include "table/transactions/open_transaction.h"
#include "table/transactions/transaction_writer.h"
#include "table/typed/typed_table.h"
#include "table/write/commit.h"
#include "table/write/local_writer.h"

namespace colonnade {
namespace {

class LocalTable final : public Table {
 public:
  LocalTable(std::shared_ptr<Core> core, std::shared_ptr<TableState> state,
             std::shared_ptr<OpenTransaction> transaction)
      : core_(std::move(core)), state_(std::move(state)), transaction_(std::move(transaction)) {}

  std::string Id() const override { return core()->catalog.PathId(*state_); }
  std::string Path() const override {
    CurrentLayout();
    return state_->path();
  }
  Schema GetSchema() const override { return CurrentLayout()->record().schema; }

  std::shared_ptr<const Snapshot> TakeSnapshot() override {
    if (transaction_) return transaction_->SnapshotOf(state_);
    return std::make_shared<LocalSnapshot>(CoreOnTime());
  }

  void Write(std::span<const CellView> cells) override {
    if (transaction_) return transaction_->Write(state_, cells);
    CommitCells(*CoreOnTime(), *state_, cells);
  }

  std::unique_ptr<Writer> NewWriter(const WriterOptions& options) override {
    if (transaction_) return NewTransactionWriter(transaction_, state_, options);
    core()->catalog.Refresh();
    return NewLocalWriter(core_, state_, options);
  }

  bool CheckAndMutate(std::string_view row, const std::vector<Expectation>& expected,
                      const std::vector<CellView>& mutations) override {
    if (transaction_) return transaction_->CheckAndMutate(state_, row, expected, mutations);
    const Timestamp now = CoreOnTime()->expiry.Now();
    if (state_->layout()->has_ttl()) NoteRead(now);
    return CommitIfExpected(*core_, *state_, row, expected, mutations);
  }

  Stream<CellView> Scan(const ScanSpec& spec, const ReadOptions& options) override {
    TableViewPtr view =
        options.snapshot || transaction_ ? nullptr : ViewOfOneRow(CoreOnTime(), *state_, spec);
    auto plan = std::make_shared<ScanPlan>(view ? std::move(view) : View(options), spec,
                                           core_->budget.read_workspace(), options.stop);
    ExpectSingleRows(plan->view().reader, plan->segments());
    return Stream(StartScan(std::move(plan), spec.keys_only, options.stop));
  }

  // The fast path reads one key and takes no snapshot. That is enough if the family stores a column
  // under one key, no pending erase can cover it, and the layout was the same before and after the
  // read. A transaction has its snapshot already, and looks at the one column. All else is a scan.
  std::optional<std::string> Get(std::string_view row, std::string_view family_name,
                                 std::string_view qualifier, const ReadOptions& options) override {
    const SpaceReader* const latest = core()->engine->latest();
    // Threads that each asked anew would contend for one lock and one reference count.
    thread_local std::shared_ptr<const Layout> layout;
    if (!layout || !state_->StillHas(*layout)) layout = state_->layout();
    const FamilyLayout* const family = layout->FindFamily(family_name);
    if (latest != nullptr && !options.snapshot && !transaction_ && !row.empty() &&
        family != nullptr && family->timestamp_in_value) {
      ThrowIfStopped(options.stop);
      if (family->ttl_nanoseconds != 0) FollowClock(core_);
      thread_local std::string key;  // Kept for its capacity.
      key.clear();
      AppendPart(key, row);
      key += static_cast<char>(family->id);
      AppendPart(key, qualifier);
      std::optional<std::string> stored = UnpackingReader(*latest).Get(family->space, key);
      if (!state_->may_have_pending_erases && state_->StillHas(*layout)) {
        return stored ? LiveValue(*family, key, *std::move(stored)) : std::nullopt;
      }
    }
    const TableViewPtr view = transaction_ && !row.empty() ? View(options) : nullptr;
    const FamilyLayout* const seen = view ? view->layout.FindFamily(family_name) : nullptr;
    if (seen == nullptr) return Table::Get(row, family_name, qualifier, options);
    StoredRow stored(*view, EncodePart(row));
    const std::optional<StoredVersion>& current = stored.Current(*seen, qualifier);
    return current ? std::optional<std::string>(current->value) : std::nullopt;
  }

  int64_t CountRows(const ScanSpec& spec, const ReadOptions& options) override {
    const ScanPlan plan(View(options), spec, core_->budget.read_workspace(), options.stop);
    return colonnade::CountRows(plan, Union(plan.segments().front()),
                                ShardsOf(*core_->engine, plan.view().layout), options.stop);
  }

  RowPage ReadPage(const RowSlice& slice, const std::optional<CellPosition>& after, PageSize size,
                   const ReadOptions& options) override {
    return ReadRowPage(View(options), slice, after, size, options.stop);
  }

  Selection<CellView> Select(const RowQuery& query, const ReadOptions& options) override {
    return query::SelectCells(InputOf(query, options), query);
  }

  Selection<ResultLine> SelectLines(const RowQuery& query, const ReadOptions& options) override {
    return query::SelectLines(InputOf(query, options), query);
  }

  std::vector<std::string> Explain(const RowQuery& query, const ReadOptions& options) override {
    return query::ExplainRowQuery(InputOf(query, options), query);
  }

  std::shared_ptr<RowStore> OpenRowStore() override {
    return NewLocalRowStore(core_, state_, SnapshotFor({}), transaction_);
  }

  void Alter(const Schema& schema, std::stop_token stop) override {
    AlterTable(CoreOnTime(), *state_, schema, stop);
    FollowOwnChange();
  }

  void CreateIndex(const IndexDefinition& index, std::stop_token stop) override {
    colonnade::CreateIndex(CoreOnTime(), *state_, index, stop);
    FollowOwnChange();
  }

  void DropIndex(std::string_view name) override {
    colonnade::DropIndex(core(), *state_, name);
    FollowOwnChange();
  }

  std::vector<IndexDefinition> Indexes() const override {
    const std::shared_ptr<const Layout> layout = CurrentLayout();
    std::vector<IndexDefinition> definitions;
    for (const IndexLayout& index : layout->indexes()) definitions.push_back(index.definition());
    return definitions;
  }

  IndexReaderPtr OpenIndex(std::string_view name, const Condition& where,
                           const ReadOptions& options) override {
    CheckCondition(where);
    const auto snapshot = options.snapshot ? SnapshotFor(options) : TakeSnapshot();
    return OpenDeclaredIndex({View({snapshot}), snapshot, options.stop}, name, where);
  }

  IndexReport VerifyIndexes(std::stop_token stop) override {
    return colonnade::VerifyIndexes(core_, *state_, stop);
  }

  void RebuildIndexes(IndexKinds kinds, std::stop_token stop) override {
    colonnade::RebuildIndexes(CoreOnTime(), *state_, kinds, stop);
    FollowOwnChange();
  }

  void Compact(Compaction kind, std::stop_token stop) override {
    CompactTable(CoreOnTime(), *state_, kind, stop);
  }

  std::vector<Split> Splits() override {
    std::vector<Split> splits;
    for (Shard& shard : ShardsOf(*core_->engine, *CurrentLayout())) {
      if (!splits.empty()) splits.back().end_row = shard.first_row;
      const bool is_local = shard.server.empty();
      splits.push_back({.start_row = std::move(shard.first_row),
                        .server = is_local ? std::string(kLocalServerName) : shard.server,
                        .host = is_local ? LocalHostName() : shard.host});
    }
    return splits;
  }

  ChangePage ReadChanges(const ChangeOptions& options) override {
    return ReadChangePage(core(), *state_, options);
  }
  std::string ChangeToken(const ReadOptions& options) override {
    return ChangeTokenOf(*core(), *View(options));
  }

 private:
  std::shared_ptr<const Layout> CurrentLayout() const {
    core()->catalog.Refresh();
    return state_->layout();
  }

  // Returns the value of a stored version as users see it, or nullopt if it has expired.
  std::optional<std::string> LiveValue(const FamilyLayout& family, std::string_view key,
                                       std::string stored) const {
    const StoredVersion version = DecodeVersion(family, key, stored);
    if (family.ttl_nanoseconds != 0) {
      const Timestamp now = core_->expiry.Now();
      NoteRead(now);
      if (family.HasExpired(version.timestamp, now)) return std::nullopt;
    }
    if (family.is_counter) return std::string(ValueAsRead(family, version, stored));
    stored.erase(0, stored.size() - version.value.size());
    return stored;
  }

  TableViewPtr View(const ReadOptions& options) const {
    return ViewForReading(core_, *state_, SnapshotFor(options));
  }

  // Returns the snapshot that a read has to use, or null if it takes its own. Every read within a
  // transaction comes here, which is how that learns of the table.
  std::shared_ptr<const Snapshot> SnapshotFor(const ReadOptions& options) const {
    const std::shared_ptr<const Snapshot> own =
        transaction_ ? transaction_->SnapshotOf(state_) : nullptr;
    return options.snapshot ? options.snapshot : own;
  }

  void FollowOwnChange() const {
    if (transaction_) transaction_->FollowCatalog();
  }

  // Every call comes here before it takes a lock, which a child of fork() might never get.
  const std::shared_ptr<Core>& core() const {
    core_->owner.Check();
    return core_;
  }

  // Returns the core, once its time for expiry has followed the clock.
  const std::shared_ptr<Core>& CoreOnTime() const {
    FollowClock(core());
    return core_;
  }

  // Records that a reader has judged expiry by `time` (see maintenance/clock_setback.h). Only
  // tables with a TTL need this.
  void NoteRead(Timestamp time) const { RaiseTo(state_->read_at, time); }

  query::RowQueryInput InputOf(const RowQuery& query, ReadOptions options) {
    const auto* const joined =
        query.join ? dynamic_cast<const LocalTable*>(query.join->table.get()) : nullptr;
    if (query.join && (joined == nullptr || joined->core_ != core_)) {
      throw Error(Code::kInvalidArgument,
                  "the join of a RowQuery needs a table of families, of the same database");
    }
    options.snapshot = options.snapshot ? SnapshotFor(options) : TakeSnapshot();
    if (joined != nullptr && transaction_) transaction_->SnapshotOf(joined->state_);
    return {NewLocalRowStore(core_, state_, options.snapshot),
            joined != nullptr ? NewLocalRowStore(core_, joined->state_, options.snapshot) : nullptr,
            std::move(options)};
  }

  const std::shared_ptr<Core> core_;
  const std::shared_ptr<TableState> state_;
  const std::shared_ptr<OpenTransaction> transaction_;  // Null if each write commits by itself.
};

}  // namespace

std::shared_ptr<Table> NewLocalTable(std::shared_ptr<Core> core, std::shared_ptr<TableState> state,
                                     std::shared_ptr<OpenTransaction> transaction) {
  auto stored = std::make_shared<LocalTable>(core, state, std::move(transaction));
  if (!state->layout()->shape()) return stored;
  return NewTypedTable(std::move(core), std::move(state), std::move(stored));
}

}  // namespace colonnade
