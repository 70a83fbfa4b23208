#pragma once

#include <exception>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "colonnade/table.h"
#include "table/core.h"
#include "table/write/commit_driver.h"
#include "table/write/mutation.h"

namespace colonnade {

// Mutations on their way into a table. They take as many transactions as the engine's limits ask
// for, and no row is split between two.
class Commit {
 public:
  // The mutations must outlive this object.
  explicit Commit(std::span<const Mutation> mutations) : mutations_(mutations) {}

  // Sorts the mutations into rows. Run() does so if need be; a caller that is waiting can do it
  // earlier.
  void Sort() {
    if (!order_) order_.emplace(mutations_);
  }

  // Commits the mutations. After a failure it may be called again, and goes on with the rows that
  // were not committed. After kCommitUnknown it only throws that again.
  void Run(Core& core, TableState& table, Durability durability);

 private:
  std::span<const Mutation> mutations_;
  std::optional<RowOrder> order_;
  size_t committed_rows_ = 0;
  std::exception_ptr unknown_outcome_;
};

// Throws kBadKey unless the cells of a conditional write are all of its row.
void CheckConditionalWrite(std::string_view row, std::span<const CellView> cells);

// Applies the mutations of such a write, whose expectations have been found to hold.
void ApplyConditionally(Attempt& attempt, std::span<const Mutation> mutations,
                        const std::vector<Expectation>& expected);

// Implements Table::CheckAndMutate(). Returns whether every expectation held, and so the cells were
// written.
bool CommitIfExpected(Core& core, TableState& table, std::string_view row,
                      const std::vector<Expectation>& expected, std::span<const CellView> cells);

}  // namespace colonnade
