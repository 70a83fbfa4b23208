#include "table/write/commit.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/mutation_rules.h"
#include "model/text.h"
#include "table/write/table_transaction.h"

namespace colonnade {

void Commit::Run(Core& core, TableState& table, Durability durability) {
  Sort();
  const std::span<const std::string_view> rows = order_->rows();
  if (unknown_outcome_) std::rethrow_exception(unknown_outcome_);
  for (size_t most_rows = core.limits.commit_rows; committed_rows_ < rows.size();) {
    const size_t end = committed_rows_ + std::min(most_rows, rows.size() - committed_rows_);
    size_t next = 0;
    const auto apply = [&](Attempt& attempt) {
      TableTransaction txn(attempt, mutations_);
      for (next = committed_rows_; next < end && txn.staged_bytes() < core.limits.commit_bytes;
           ++next) {
        order_->Prefetch(next, mutations_);
        txn.ApplyRow(rows[next], order_->PositionsOf(next));
      }
      txn.Finish();
    };
    try {
      DriveCommit(core, table, rows.subspan(committed_rows_, end - committed_rows_), durability,
                  apply);
    } catch (const Error& error) {
      if (error.code() == Code::kCommitUnknown) unknown_outcome_ = std::current_exception();
      throw;
    }
    // A claim costs something, so the next takes few more rows than fitted into this one.
    most_rows = std::min(core.limits.commit_rows, 2 * (next - committed_rows_));
    committed_rows_ = next;
  }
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
  const std::vector<Mutation> mutations = ToMutations(cells, *table.layout(), core.limits);
  bool holds = false;
  DriveCommit(core, table, {&row, 1}, Durability::kDurable, [&](Attempt& attempt) {
    holds = HoldsAll({attempt.txn, table, attempt.layout, attempt.now}, row, expected);
    if (holds) ApplyConditionally(attempt, mutations, expected);
  });
  return holds;
}

}  // namespace colonnade
