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
#include "table/write/constraints.h"
#include "table/write/mutation.h"
#include "table/write/new_rows.h"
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

  // Reads through the view, and returns mutations, which must last until this call returns.
  using Reader = absl::FunctionRef<std::span<const Mutation>(const TableView&, Claims&)>;

  // Runs `read` with the rows to itself, and commits the mutations that it returns, durably and
  // together. It runs again, with more rows, if it has told the claims that it needs others.
  static void ReadAndWrite(Core& core, TableState& table, std::span<const std::string_view> rows,
                           Reader read);

  // Applies the mutations at the given positions. REQUIRES: they are all the mutations of `row`,
  // and it is above the rows of earlier calls.
  //
  // A conditional write passes the expectations that it has tested. Its caller is told that it has
  // won, so each insert takes effect or throws kFailedExpectation, where a plain insert could lose
  // against a later timestamp.
  void ApplyRow(std::string_view row, std::span<const uint32_t> positions,
                const std::vector<Expectation>* expected = nullptr);

  // Returns a column's first live value as it was committed. Throws kUnknownFamily.
  std::optional<std::string> CurrentValue(std::string_view row, std::string_view family,
                                          std::string_view qualifier);

  size_t staged_bytes() const { return txn_.staged_bytes(); }

 private:
  // Runs `attempt`, which returns the erases that it has postponed, until it has had all the rows
  // that it needs. Commits what that attempt has written, and then finishes those erases.
  static void Transact(Core& core, TableState& table, std::span<const std::string_view> rows,
                       Durability durability,
                       absl::FunctionRef<std::vector<PendingErase>(Transaction&, const Layout&,
                                                                   Claims&, bool may_pack)>
                           attempt);

  TableTransaction(Transaction& txn, const TableState& table, const Layout& layout, Timestamp now,
                   std::span<const Mutation> mutations, Arena& values, bool may_pack);

  // Chooses the row's revisions, and tells the engine of the timestamps that it did not draw.
  void BeginRow(std::string_view row, std::span<const uint32_t> positions);
  // Returns the declared indexes in which the mutations may change their row's entry.
  std::vector<const IndexLayout*> TouchedIndexes(std::span<const uint32_t> positions) const;
  // Writes the row as a pack, if it is new and the mutations allow that. Returns whether it has.
  bool WriteIfNew(std::string_view row, std::span<const uint32_t> positions);
  // Stores inserts without reading their row. REQUIRES: NeedsNoRead().
  void WriteBlind(std::string_view row, std::span<const uint32_t> positions);
  // Returns a mutation with its family and its times, or nullopt if the family has been dropped.
  std::optional<Edit> EditAt(uint32_t position) const;
  // Returns whether the mutations are inserts whose effect cannot depend on what the row holds.
  bool NeedsNoRead(std::string_view row, std::span<const uint32_t> positions);
  bool TableHasTombstones();

  Transaction& txn_;
  TableView view_;
  const std::span<const Mutation> mutations_;
  Arena& values_;  // Holds those that are converted to a family's type, until the commit has ended.
  const bool may_pack_;
  // A mutation's revision is its position added to `row_first_revision_`, which BeginRow() sets to
  // `first_revision_`. For a row that was written before the clock was set back, it takes
  // `first_highest_revision_` instead, which is above every revision in the table.
  const Timestamp first_revision_;
  std::optional<Timestamp> first_highest_revision_;
  Timestamp row_first_revision_ = 0;
  const bool clock_is_behind_;
  std::optional<bool> has_tombstones_;
  std::vector<PendingErase> postponed_;
  UniqueCheck unique_;
  NewRows new_rows_{txn_, view_.layout, &unique_};
  std::optional<StoredRowFinder> stored_rows_;
  // Kept for their capacity.
  std::string key_;
  std::vector<Edit> edits_;
};

}  // namespace colonnade
