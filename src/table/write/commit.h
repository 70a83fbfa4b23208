#pragma once

#include <absl/container/inlined_vector.h>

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

// Thrown by a commit that has written nothing, since its mutations were made for an earlier layout.
struct OutdatedLayout {};

// Mutations on their way into a table. They take as many transactions as the engine's limits ask
// for, and no row is split between two. Where a commit is slow, several are under way at once.
class Commit {
 public:
  // The mutations must outlive this object. Given the layout that they were checked against, Run()
  // throws OutdatedLayout if its first transaction meets another.
  explicit Commit(std::span<const Mutation> mutations, const Layout* checked = nullptr)
      : mutations_(mutations), checked_(checked) {}

  // Sorts the mutations into rows. Run() does so if need be; a caller that is waiting can do it
  // earlier.
  void Sort() {
    if (!order_) order_.emplace(mutations_);
  }

  // Commits the mutations. After a failure it may be called again, and goes on with the rows that
  // were not committed. After kCommitUnknown it only throws that again.
  void Run(Core& core, TableState& table, Durability durability);

 private:
  // Some of the rows, which are committed in order.
  struct Partition {
    size_t next = 0;  // The first that has not been committed.
    size_t end = 0;
    std::exception_ptr unknown_outcome = {};
  };

  // Cuts the rows into as many partitions as may be under way at once.
  void Divide(const Core& core, const Layout& layout);
  void Run(Core& core, TableState& table, Durability durability, Partition& partition) const;
  void ThrowIfOutcomeIsUnknown() const;

  std::span<const Mutation> mutations_;
  const Layout* const checked_;
  std::optional<RowOrder> order_;
  absl::InlinedVector<Partition, 1> partitions_;
};

// Implements Table::Write().
void CommitCells(Core& core, TableState& table, std::span<const CellView> cells);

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
