#include "table/write/commit.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "exec/task.h"
#include "model/mutation_rules.h"
#include "model/text.h"
#include "table/write/table_transaction.h"

namespace colonnade {
namespace {

// Checks cells against the table's layout, and has `commit` write their mutations. With peers, to
// ask for the latest layout would take a round trip. So it takes the one that it knows, and starts
// again if the cells do not fit that, or the commit meets another.
void WithMutations(Core& core, TableState& table, std::span<const CellView> cells,
                   absl::FunctionRef<void(std::span<const Mutation>, const Layout*)> commit) {
  const bool has_peers = core.engine->peers() != nullptr;
  for (bool is_latest = !has_peers;;) {
    const std::shared_ptr<const Layout> layout = table.layout();
    std::vector<Mutation> mutations;
    try {
      mutations = ToMutations(cells, *layout, core.limits);
    } catch (const Error&) {
      if (std::exchange(is_latest, true)) throw;
      core.catalog.Refresh();
      continue;
    }
    try {
      return commit(mutations, has_peers ? layout.get() : nullptr);
    } catch (const OutdatedLayout&) {  // NOLINT(bugprone-empty-catch): the commit has loaded it.
    }
  }
}

}  // namespace

void Commit::Run(Core& core, TableState& table, Durability durability) {
  Sort();
  const size_t rows = order_->rows().size();
  if (partitions_.empty() && rows <= core.limits.commit_rows) partitions_.push_back({0, rows});
  if (partitions_.empty()) Divide(core, *table.layout());
  ThrowIfOutcomeIsUnknown();
  if (partitions_.size() == 1) return Run(core, table, durability, partitions_.front());
  try {
    RunInParallel(partitions_.size(),
                  [&](size_t at) { Run(core, table, durability, partitions_[at]); });
  } catch (const Error&) {
    ThrowIfOutcomeIsUnknown();  // The caller must learn of that, whatever else has failed.
    throw;
  }
}

void Commit::ThrowIfOutcomeIsUnknown() const {
  for (const Partition& partition : partitions_) {
    if (partition.unknown_outcome) std::rethrow_exception(partition.unknown_outcome);
  }
}

// Whether a unique value is free may depend on the order of the rows.
void Commit::Divide(const Core& core, const Layout& layout) {
  const size_t rows = order_->rows().size();
  const bool is_in_order =
      checked_ != nullptr || std::ranges::any_of(layout.indexes(), [](const IndexLayout& index) {
        return index.definition().unique;
      });
  const size_t count = is_in_order ? 1
                                   : std::min((rows - 1) / core.limits.commit_rows + 1,
                                              core.limits.commits_in_flight);
  for (size_t at = 0; at < count; ++at)
    partitions_.push_back({rows * at / count, rows * (at + 1) / count});
}

void Commit::Run(Core& core, TableState& table, Durability durability, Partition& partition) const {
  const std::span<const std::string_view> rows = order_->rows();
  for (size_t most_rows = core.limits.commit_rows; partition.next < partition.end;) {
    const size_t first = partition.next;
    const size_t end = first + std::min(most_rows, partition.end - first);
    size_t next = 0;
    const auto apply = [&](Attempt& attempt) {
      if (checked_ != nullptr && first == 0 && &attempt.layout != checked_) throw OutdatedLayout();
      TableTransaction txn(attempt, mutations_);
      for (next = first; next < end && txn.staged_bytes() < core.limits.commit_bytes; ++next) {
        order_->Prefetch(next, mutations_);
        txn.ApplyRow(rows[next], order_->PositionsOf(next));
      }
      txn.Finish();
    };
    try {
      DriveCommit(core, table, rows.subspan(first, end - first), durability, apply);
    } catch (const Error& error) {
      if (error.code() == Code::kCommitUnknown)
        partition.unknown_outcome = std::current_exception();
      throw;
    }
    // A claim costs something, so the next takes few more rows than fitted into this one.
    most_rows = std::min(core.limits.commit_rows, 2 * (next - first));
    partition.next = next;
  }
}

void CommitCells(Core& core, TableState& table, std::span<const CellView> cells) {
  // Transactions that run side by side could not start again together.
  const bool is_large = cells.size() > core.limits.commit_rows;
  if (is_large || cells.empty()) core.catalog.Refresh();
  WithMutations(
      core, table, cells, [&](std::span<const Mutation> mutations, const Layout* checked) {
        Commit(mutations, is_large ? nullptr : checked).Run(core, table, Durability::kDurable);
      });
}

void CheckConditionalWrite(std::string_view row, std::span<const CellView> cells) {
  CheckMutation(DeleteRow(row), nullptr);
  for (const CellView& cell : cells) {
    if (cell.row == row) continue;
    throw Error(Code::kBadKey, fmt::format("a conditional write of the row {} cannot change {}",
                                           Quoted(row), Quoted(cell.row)));
  }
}

void ApplyConditionally(Attempt& attempt, std::span<const Mutation> mutations,
                        const std::vector<Expectation>& expected) {
  if (mutations.empty()) return;
  TableTransaction txn(attempt, mutations);
  txn.ApplyRow(mutations.front().row, RowOrder(mutations).PositionsOf(0), &expected);
  txn.Finish();
}

bool CommitIfExpected(Core& core, TableState& table, std::string_view row,
                      const std::vector<Expectation>& expected, std::span<const CellView> cells) {
  CheckConditionalWrite(row, cells);
  bool holds = false;
  WithMutations(
      core, table, cells, [&](std::span<const Mutation> mutations, const Layout* checked) {
        DriveCommit(core, table, {&row, 1}, Durability::kDurable, [&](Attempt& attempt) {
          if (checked != nullptr && &attempt.layout != checked) throw OutdatedLayout();
          holds = HoldsAll({attempt.txn, table, attempt.layout, attempt.now}, row, expected);
          if (holds) ApplyConditionally(attempt, mutations, expected);
        });
      });
  return holds;
}

}  // namespace colonnade
