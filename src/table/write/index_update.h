#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "table/cells/declared_entries.h"
#include "table/write/constraints.h"
#include "table/write/mutation.h"
#include "table/write/row_draft.h"

namespace colonnade {

// Whether a mutation can change its row's entry in an index.
bool Touches(const Mutation& mutation, const IndexLayout& index);

// Moves a row's entries in declared indexes along with an edit of the row.
class IndexUpdate {
 public:
  // Notes the entries before the edit.
  IndexUpdate(EngineTransaction& txn, const TableView& view, RowDraft& draft, std::string row_part,
              std::span<const IndexLayout* const> indexes);

  // Writes what the edit has changed, and tells `unique` of the changes to unique indexes.
  void Finish(UniqueCheck& unique);

 private:
  struct Before {
    const IndexLayout* index;
    std::optional<std::string> key;
  };

  EngineTransaction& txn_;
  const TableView& view_;
  RowDraft& draft_;
  const std::string row_part_;
  std::vector<Before> before_;
  bool had_typed_row_ = false;
};

}  // namespace colonnade
