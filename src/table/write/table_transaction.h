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
#include "table/changes/change_writer.h"
#include "table/core.h"
#include "table/write/commit_driver.h"
#include "table/write/constraints.h"
#include "table/write/mutation.h"
#include "table/write/new_rows.h"
#include "table/write/row_editor.h"

namespace colonnade {

// Turns mutations of one table into the writes of an engine's transaction.
class TableTransaction {
 public:
  // The attempt and the mutations must outlive it, and their bytes the commit.
  TableTransaction(Attempt& attempt, std::span<const Mutation> mutations);

  // Applies the mutations at the given positions. REQUIRES: they are all the mutations of `row`,
  // and it is above the rows of earlier calls.
  //
  // A conditional write passes the expectations that it has tested. Its caller is told that it has
  // won, so each insert takes effect or throws kFailedExpectation, where a plain insert could lose
  // against a later timestamp.
  void ApplyRow(std::string_view row, std::span<const uint32_t> positions,
                const std::vector<Expectation>* expected = nullptr);

  // Checks what the rows could break only together. Call it after the last of them.
  void Finish() { unique_.Finish(view_, attempt_.claims); }

  size_t staged_bytes() const { return txn_.staged_bytes(); }

 private:
  // Applies the mutations of a row that has to be read.
  void EditRow(std::string_view row, std::span<const uint32_t> positions,
               const std::vector<const IndexLayout*>& indexes, bool checks_not_null,
               const std::vector<Expectation>* expected);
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

  Attempt& attempt_;
  EngineTransaction& txn_;
  TableView view_;
  const std::span<const Mutation> mutations_;
  // A mutation's revision is its position added to `row_first_revision_`, which BeginRow() sets to
  // `first_revision_`. For a row that was written before the clock was set back, it takes
  // `first_highest_revision_` instead, which is above every revision in the table.
  const Timestamp first_revision_;
  std::optional<Timestamp> first_highest_revision_;
  Timestamp row_first_revision_ = 0;
  const bool clock_is_behind_;
  std::optional<bool> has_tombstones_;
  UniqueCheck unique_;
  NewRows new_rows_{txn_, view_.layout, &unique_};
  std::optional<StoredRowFinder> stored_rows_;
  std::optional<ChangeWriter> changes_;  // If the rows go to a change stream.
  // Kept for their capacity.
  std::string key_;
  std::vector<Edit> edits_;
};

// Applies all of the mutations, row by row.
void ApplyMutations(Attempt& attempt, std::span<const Mutation> mutations);

// Returns whether the first live value of each column is as expected. Throws kUnknownFamily.
bool HoldsAll(const TableView& view, std::string_view row,
              const std::vector<Expectation>& expected);

}  // namespace colonnade
