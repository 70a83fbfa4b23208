#include "table/transactions/open_transaction.h"

#include <fmt/format.h>

#include <absl/cleanup/cleanup.h>
#include <algorithm>
#include <list>
#include <utility>

#include "api/forwarding_transaction.h"
#include "model/text.h"
#include "table/maintenance/clock_setback.h"
#include "table/transactions/recent_rows.h"
#include "table/write/commit.h"
#include "table/write/table_transaction.h"

namespace colonnade {
namespace {

// Returns the memory that one transaction may take.
size_t MostBytes(const Core& core) {
  constexpr size_t kLeast = size_t{16} << 20;
  constexpr size_t kMostOnCluster = size_t{64} << 20;
  return std::clamp(core.budget.total / 2, kLeast,
                    core.engine->peers() != nullptr ? kMostOnCluster : size_t{2} << 30);
}

// Returns how many rows of one table its read set may name.
size_t MostRowsRead(const Core& core) {
  constexpr size_t kBytesPerRow = 512;
  return std::min(MostBytes(core) / kBytesPerRow, core.limits.atomic_rows);
}

// One table's part in the commit.
struct Participant {
  TableReads reads = {};
  std::list<std::string> rows_read = {};
  std::vector<std::string_view> rows = {};  // Those that are claimed.
};

Participant ParticipantOf(TableReads reads, std::span<const Mutation> mutations) {
  Participant part{std::move(reads)};
  for (const Mutation& mutation : mutations) {
    if (part.rows.empty() || part.rows.back() != mutation.row) part.rows.push_back(mutation.row);
  }
  for (const std::string_view row_part : part.reads.rows)
    part.rows.push_back(part.rows_read.emplace_back(RowOf(row_part)));
  std::ranges::sort(part.rows);
  part.rows.erase(std::ranges::unique(part.rows).begin(), part.rows.end());
  return part;
}

}  // namespace

OpenTransaction::Base::Base(Core& core)
    : moment(core.catalog.now()),
      last_layout(Layout::LastNumber()),
      overlay(std::make_shared<Overlay>(KeepingRecentRows(core.engine->TakeSnapshot()))),
      now(core.expiry.Now()) {}

OpenTransaction::OpenTransaction(std::shared_ptr<Core> core)
    : core_(std::move(core)),
      start_(core_->expiry.ReadClock()),
      reads_(std::make_shared<ReadSet>(MostRowsRead(*core_))),
      base_(*core_) {}

std::shared_ptr<const Snapshot> OpenTransaction::SnapshotOf(const TablePtr& table) {
  const std::unique_lock lock = Enter();
  if (table) Use(table);
  return snapshot();
}

void OpenTransaction::Write(const TablePtr& table, std::span<const CellView> cells) {
  const std::unique_lock lock = Enter();
  Used& used = Use(table);
  const std::vector<Mutation> mutations = ToMutations(cells, *used.layout, core_->limits);
  Stage(*base_, used, [&](Attempt& attempt) { ApplyMutations(attempt, mutations); });
  Keep(used, mutations);
}

bool OpenTransaction::CheckAndMutate(const TablePtr& table, std::string_view row,
                                     const std::vector<Expectation>& expected,
                                     std::span<const CellView> cells) {
  CheckConditionalWrite(row, cells);
  const std::unique_lock lock = Enter();
  Used& used = Use(table);
  std::vector<Mutation> mutations = ToMutations(cells, *used.layout, core_->limits);
  if (!HoldsAll(*LocalSnapshot::View(core_, *table, snapshot()), row, expected)) return false;
  Stage(*base_, used, [&](Attempt& attempt) { ApplyConditionally(attempt, mutations, expected); });
  for (Mutation& mutation : mutations) mutation.is_conditional = true;
  Keep(used, mutations);
  return true;
}

void OpenTransaction::ReadAndWrite(
    const TablePtr& table,
    absl::FunctionRef<std::span<const Mutation>(const TableView&, Claims&)> compute) {
  const std::unique_lock lock = Enter();
  Used& used = Use(table);
  const TableViewPtr view = LocalSnapshot::View(core_, *table, snapshot());
  Claims unheeded({});
  const std::span<const Mutation> mutations = compute(*view, unheeded);
  Stage(*base_, used, [&](Attempt& attempt) { ApplyMutations(attempt, mutations); });
  Keep(used, mutations);
}

void OpenTransaction::FollowCatalog() {
  const std::lock_guard lock(mutex_);
  if (!base_) return;
  Base next(*core_);
  std::map<uint32_t, Used> tables = tables_;
  try {
    const std::shared_ptr<const LocalSnapshot> current = NewSnapshot(next);
    for (auto& [id, used] : tables) {
      const std::shared_ptr<const Layout> before =
          std::exchange(used.layout, LayoutIn(current, *used.table));
      if (!reads_->Of(id).Agree(UnpackingReader(base_->overlay->snapshot()), *before,
                                UnpackingReader(next.overlay->snapshot()), *used.layout))
        return;
      Stage(next, used, [&mutations = used.mutations](Attempt& attempt) {
        ApplyMutations(attempt, mutations);
      });
    }
  } catch (const Error&) {
    return;  // The change has been made. The commit fails for the same cause, if that lasts.
  }
  base_ = std::move(next);
  tables_ = std::move(tables);
  snapshot_.reset();
  for (const auto& [id, used] : tables_) reads_->Watch(used.layout->record());
}

void OpenTransaction::Forget(const TableState& table) {
  const std::lock_guard lock(mutex_);
  tables_.erase(table.id());
}

void OpenTransaction::Commit() {
  core_->owner.Check();
  const std::lock_guard lock(mutex_);
  if (has_ended_.exchange(true)) throw TransactionHasEnded();
  if (failure_) throw Error(*failure_);
  const absl::Cleanup release = [this] { Release(); };
  const auto has_writes = [](const auto& entry) { return !entry.second.mutations.empty(); };
  if (std::ranges::none_of(tables_, has_writes)) return;
  CheckAge();

  std::vector<const Used*> tables;
  std::list<Participant> participants;
  std::vector<const TableReads*> reads;
  std::vector<Catalog::Part> parts;
  size_t rows = 0;
  for (const auto& [id, used] : tables_) {
    const Participant& part =
        participants.emplace_back(ParticipantOf(reads_->Of(id), used.mutations));
    if (part.rows.empty() && part.reads.empty()) continue;
    tables.push_back(&used);
    reads.push_back(&part.reads);
    parts.push_back({used.table.get(), part.rows, part.reads.has_ranges()});
    rows += part.rows.size();
  }
  if (rows > core_->limits.atomic_rows)
    Fail(fmt::format("reads or writes at most {} single rows here", core_->limits.atomic_rows));
  FollowClock(core_);
  DriveCommit(*core_, parts, Durability::kDurable, [&](size_t place, Attempt& attempt) {
    Validate(*tables[place], *reads[place], attempt);
    attempt.may_pack &= tables[place]->has_new_rows;  // That spares a look at each row.
    if (!tables[place]->mutations.empty()) ApplyMutations(attempt, tables[place]->mutations);
  });
}

void OpenTransaction::Rollback() {
  if (core_->owner.is_inherited()) return;
  const std::lock_guard lock(mutex_);
  has_ended_ = true;
  Release();
}

std::unique_lock<std::mutex> OpenTransaction::Enter() {
  core_->owner.Check();
  std::unique_lock lock(mutex_);
  if (has_ended_) throw TransactionHasEnded();
  if (failure_) throw Error(*failure_);
  CheckAge();
  return lock;
}

void OpenTransaction::CheckAge() {
  const std::chrono::minutes most = core_->limits.transaction_age;
  if (std::chrono::nanoseconds(core_->expiry.ReadClock() - start_) > most)
    Fail(fmt::format("lasts at most {} minutes", most.count()));
}

void OpenTransaction::Release() {
  reads_->Clear();
  snapshot_.reset();
  tables_.clear();
  base_.reset();
  arena_.Clear();
  core_->transaction_bytes -= std::exchange(bytes_, 0);
}

void OpenTransaction::Fail(std::string_view limit) {
  Release();
  throw Error(failure_.emplace(
      Code::kLimitExceeded,
      fmt::format("a transaction {}, so this one writes nothing: do the work in several", limit)));
}

std::shared_ptr<const LocalSnapshot> OpenTransaction::NewSnapshot(const Base& base) const {
  return std::make_shared<LocalSnapshot>(core_, base.last_layout,
                                         reads_->Noting(base.overlay->NewReader()), base.now);
}

const std::shared_ptr<const LocalSnapshot>& OpenTransaction::snapshot() {
  if (!snapshot_) snapshot_ = NewSnapshot(*base_);
  return snapshot_;
}

std::shared_ptr<const Layout> OpenTransaction::LayoutIn(
    const std::shared_ptr<const LocalSnapshot>& snapshot, const TableState& table) const {
  table.layout();  // This throws if it has been dropped.
  try {
    const TableViewPtr view = LocalSnapshot::View(core_, table, snapshot);
    return {view, &view->layout};
  } catch (const Error& error) {
    if (error.code() != Code::kTableNotFound) throw;
    throw Error(Code::kConflict,
                fmt::format("the table {} is newer than the transaction: begin again",
                            Quoted(table.path())));
  }
}

OpenTransaction::Used& OpenTransaction::Use(const TablePtr& table) {
  if (const auto known = tables_.find(table->id()); known != tables_.end()) return known->second;
  Used used{table, LayoutIn(snapshot(), *table)};
  reads_->Watch(used.layout->record());
  return tables_.emplace(table->id(), std::move(used)).first->second;
}

// What this reads is not noted, since the commit reads it again.
void OpenTransaction::Stage(const Base& base, Used& used, absl::FunctionRef<void(Attempt&)> apply) {
  next_timestamp_ = std::max(next_timestamp_, core_->engine->EstimateTimestamp());
  base.overlay->Transact(next_timestamp_, [&](EngineTransaction& stage) {
    UnpackingTransaction cells(stage);
    Claims unheeded({});
    Arena values;
    Attempt attempt{cells, *used.table, *used.layout, unheeded, values, base.now};
    apply(attempt);
    cells.Finish();
    used.has_new_rows |= attempt.has_packed;
    if (!attempt.postponed.empty()) used.table->may_have_staged_erases = true;
  });
}

void OpenTransaction::Keep(Used& used, std::span<const Mutation> mutations) {
  if (mutations.empty()) return;
  snapshot_.reset();
  for (const Mutation& mutation : mutations) AppendCopy(mutation, arena_, used.mutations);
  mutations_ += mutations.size();
  const size_t most = MostBytes(*core_);
  const size_t before = std::exchange(
      bytes_, arena_.bytes() + mutations_ * sizeof(Mutation) + base_->overlay->bytes());
  const size_t of_all = core_->transaction_bytes += bytes_ - before;
  if (bytes_ > most) Fail(fmt::format("takes at most {} MiB of memory here", most >> 20));
  // A small one goes on, so that others cannot shut it out.
  constexpr size_t kSmallBytes = size_t{256} << 10;
  if (of_all > 2 * most && bytes_ > kSmallBytes)
    Fail(fmt::format("shares {} MiB of memory with all that are open", 2 * most >> 20));
}

void OpenTransaction::Validate(const Used& used, const TableReads& reads,
                               const Attempt& attempt) const {
  if (reads.empty()) return;
  const bool has_same_layout = &attempt.layout == used.layout.get();
  if (has_same_layout &&
      core_->catalog.IsUnchangedSince(*used.table, base_->moment, /*own_commits=*/1))
    return;
  const bool is_altered =
      attempt.layout.record().schema.generation != used.layout->record().schema.generation;
  if (!is_altered && reads.Agree(UnpackingReader(base_->overlay->snapshot()), *used.layout,
                                 attempt.txn, attempt.layout))
    return;
  throw Error(Code::kConflict,
              fmt::format("what the transaction has read of {} has been {} since: run it again",
                          Quoted(used.table->path()), is_altered ? "altered" : "written"));
}

}  // namespace colonnade
