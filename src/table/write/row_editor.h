#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/engine.h"
#include "table/cells/table_view.h"
#include "table/write/row_draft.h"
#include "table/write/row_tombstones.h"

namespace colonnade {

// A mutation whose family has been found and whose times are known.
struct Edit {
  CellKind kind = CellKind::kInsert;
  const FamilyLayout* family = nullptr;  // Null in the delete of a row.
  std::string_view qualifier = {};
  StoredVersion version = {};
  bool is_automatic = false;  // The mutation has kAutoTimestamp.
  bool is_conditional = false;
  bool names_time = false;  // Otherwise its timestamp is the time of the commit, perhaps rounded.

  // Returns whether an insert must be dated after its column's newest version, even if that lies
  // ahead of the clock. Otherwise a limit on versions could drop it at once, or the value that its
  // condition has tested would stay in front.
  bool MustComeFirst() const {
    return is_automatic && !family->oldest_first && (is_conditional || family->max_versions != 0);
  }
};

// Applies any edits to one row, in order, reading what it must. The rules of deletes, counters
// and version limits on the way in are all here.
class RowEditor {
 public:
  // What has become of an edit.
  enum class Outcome : uint8_t {
    kApplied,
    kStoredBehind,  // An insert is a version of its column, but not the first. Only a conditional
                    // one is told this.
    kLost,          // An insert is not stored, because of its timestamp.
  };

  // A delete that is too large for this transaction is added to the view's pending erases, and to
  // `postponed`. `row` must outlive this object, and `values` the transaction.
  RowEditor(EngineTransaction& txn, TableView& view, std::string_view row,
            std::vector<PendingErase>& postponed, Arena& values);

  // Where an insert has to come first, it raises the edit's timestamp. The input of an aggregate
  // becomes the insert of its result.
  Outcome Apply(Edit& edit);
  RowDraft& draft() { return draft_; }

 private:
  // Returns whether a tombstone hides an insert.
  bool IsHidden(const Edit& edit);
  // Stores a version. `is_newest` says that its timestamp is above all in the row, tombstones
  // included.
  Outcome Insert(Edit& edit, bool is_newest);
  // Adds to a counter, or sets it.
  Outcome Count(const Edit& edit);
  // Turns the input of an aggregate into the insert of its result.
  void Fold(Edit& edit);
  void Delete(const Edit& edit);

  // Returns the timestamp of a column's first live version.
  std::optional<Timestamp> FirstTimestamp(const FamilyLayout& family, std::string_view column_key);
  // Erases an oldest-first column's dead versions, which an expiry or a delete would bring back.
  void Trim(const FamilyLayout& family, std::string_view column_key);
  // Erases a newest-first column's surplus versions, before a delete of newer ones makes room.
  void EraseSurplus(const DeleteTarget& column, Timestamp revision);
  void EraseOneVersion(const DeleteTarget& column, Timestamp timestamp);
  // Erases the target's versions whose timestamps are at most `up_to`, or postpones that. With
  // `from`, the target is a column, whose earlier versions stay.
  void EraseUpTo(const DeleteTarget& target, Timestamp up_to, Timestamp revision,
                 std::optional<Timestamp> from = std::nullopt);

  EngineTransaction& txn_;
  TableView& view_;
  std::vector<PendingErase>& postponed_;
  Arena& values_;
  const std::string_view row_;
  const std::string row_part_;
  RowDraft draft_;
  RowTombstones tombstones_;
  std::set<std::string> without_surplus_;  // The columns that need no EraseSurplus() again.
  Timestamp highest_;                      // No timestamp in the row is above it.
};

}  // namespace colonnade
