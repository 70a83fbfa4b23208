#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/table.h"
#include "table/cells/table_view.h"
#include "table/core.h"
#include "table/write/mutation.h"
#include "table/write/row_editor.h"

namespace colonnade {

// Turns mutations of one table into the writes of an engine's transaction.
class TableTransaction {
 public:
  // Runs `body` under the table's current layout, with the rows to itself, and commits. Throws
  // kReadOnly or kTableNotFound first. As in Engine::Transact(), `body` may run again.
  static void Run(Core& core, TableState& table, std::span<const std::string_view> rows,
                  Durability durability, std::span<const Mutation> mutations,
                  absl::FunctionRef<void(TableTransaction&)> body);

  // Applies the mutations at the given positions, which are all those of one row.
  void ApplyRow(std::string_view row, std::span<const uint32_t> positions);
  // The same for a conditional write, whose caller is told that it has won. So it takes effect or
  // throws kFailedExpectation, where a plain insert could lose against a later timestamp.
  void ApplyConditionally(std::string_view row, std::span<const uint32_t> positions,
                          std::span<const Expectation> expected);

  // Returns a column's first live value as it was committed. Throws kUnknownFamily.
  std::optional<std::string> CurrentValue(std::string_view row, std::string_view family,
                                          std::string_view qualifier);

  size_t staged_bytes() const { return txn_.staged_bytes(); }

 private:
  TableTransaction(Transaction& txn, const TableState& table, const Layout& layout, Timestamp now,
                   std::span<const Mutation> mutations);

  // Chooses the row's revisions, and tells the engine of the timestamps that it did not draw.
  void BeginRow(std::string_view row, std::span<const uint32_t> positions);
  std::vector<const IndexLayout*> TouchedIndexes(std::span<const uint32_t> positions) const;
  void WriteBlind(std::string_view row, std::span<const uint32_t> positions);
  // Without a family that it needs, which has been dropped since, the edit is absent.
  std::optional<Edit> EditAt(uint32_t position) const;
  bool NeedsNoRead(std::string_view row, std::span<const uint32_t> positions);
  bool TableHasTombstones();

  Transaction& txn_;
  TableView view_;
  const std::span<const Mutation> mutations_;
  // A mutation's revision is its position added to one of these. The second is for the rows that
  // were written before the clock was set back, and the third is the one of the current row.
  const Timestamp first_revision_;
  std::optional<Timestamp> first_highest_revision_;
  Timestamp row_first_revision_ = 0;
  const bool clock_is_behind_;
  std::optional<bool> has_tombstones_;
  std::vector<PendingErase> postponed_;
  std::string key_;  // Kept for its capacity.
};

}  // namespace colonnade
