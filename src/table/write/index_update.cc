#include "table/write/index_update.h"

#include <algorithm>
#include "table/write/drafted_row.h"

namespace colonnade {

bool Touches(const Mutation& mutation, const IndexLayout& index) {
  if (index.first_family == nullptr || mutation.kind == CellKind::kDeleteRow) return true;
  return std::ranges::any_of(index.columns, [&](const IndexLayout::Column& column) {
    // The copy of an unqualified column tells whether its family has others.
    return column.family->id == mutation.family &&
           (mutation.kind == CellKind::kDeleteFamily || column.qualifier == mutation.qualifier ||
            (index.has_copies() && column.qualifier.empty()));
  });
}

IndexUpdate::IndexUpdate(EngineTransaction& txn, const TableView& view, RowDraft& draft,
                         std::string row_part, std::span<const IndexLayout* const> indexes)
    : txn_(txn), view_(view), draft_(draft), row_part_(std::move(row_part)) {
  DraftedRow row(view_, row_part_, draft_);
  for (const IndexLayout* index : indexes) before_.push_back({index, StoredKeyOf(*index, row)});
  had_typed_row_ = view_.layout.shape() && !indexes.empty() && row.IsLive();
}

void IndexUpdate::Finish(UniqueCheck& unique) {
  DraftedRow row(view_, row_part_, draft_);
  for (const auto& [index, old_key] : before_) {
    const Space& space = index->record->space;
    const std::optional<DeclaredEntry> entry = EntryOf(*index, row);
    const bool was_listed = index->first_family != nullptr || had_typed_row_;
    const bool stays = entry && entry->key == old_key;
    if (index->definition().unique && !(stays && was_listed)) {
      if (old_key) unique.NoteErased(*index, *old_key);
      if (entry) unique.NoteAdded(*index, entry->key);
    }
    if (old_key && !stays && (was_listed || !view_.layout.shape())) txn_.Erase(space, *old_key);
    // An index of every row, or one that is being built, may lack the old entry.
    const bool is_stored = stays && was_listed && index->record->ready;
    if (entry && !(is_stored && entry->value.empty())) txn_.Put(space, entry->key, entry->value);
  }
}

}  // namespace colonnade
