#include "table/write/index_update.h"

#include <algorithm>

namespace colonnade {
namespace {

class DraftedRow final : public RowContents {
 public:
  DraftedRow(const TableView& view, std::string row_part, RowDraft& draft)
      : RowContents(view, std::move(row_part)), draft_(draft) {}

 private:
  void Visit(const Space& space, std::string_view prefix, Visitor visit) override {
    draft_.Visit(space, prefix, [visit](auto& family, auto column_key, auto& version) {
      return RowDraft::Verdict{.stop = visit(family, column_key, version)};
    });
  }

  std::optional<StoredVersion> Get(const FamilyLayout& family, std::string_view key) override {
    return draft_.Get(family, key);
  }

  RowDraft& draft_;
};

}  // namespace

bool Touches(const Mutation& mutation, const IndexLayout& index) {
  if (index.first_family == nullptr || mutation.kind == CellKind::kDeleteRow) return true;
  return std::ranges::any_of(index.columns, [&](const IndexLayout::Column& column) {
    // The copy of an unqualified column tells whether its family has others.
    return column.family->id == mutation.family &&
           (mutation.kind == CellKind::kDeleteFamily || column.qualifier == mutation.qualifier ||
            (index.has_copies() && column.qualifier.empty()));
  });
}

IndexUpdate::IndexUpdate(Transaction& txn, const TableView& view, RowDraft& draft,
                         std::string row_part, std::span<const IndexLayout* const> indexes)
    : txn_(txn), view_(view), draft_(draft), row_part_(std::move(row_part)) {
  DraftedRow row(view_, row_part_, draft_);
  for (const IndexLayout* index : indexes) before_.push_back({index, StoredKeyOf(*index, row)});
}

void IndexUpdate::Finish() {
  DraftedRow row(view_, row_part_, draft_);
  for (const auto& [index, old_key] : before_) {
    const Space& space = index->record->space;
    const std::optional<DeclaredEntry> entry = EntryOf(*index, row);
    const bool stays = entry && entry->key == old_key;
    if (old_key && !stays) txn_.Erase(space, *old_key);
    // An index of every row, or one that is being built, may lack the old entry.
    const bool is_stored = stays && index->first_family != nullptr && index->record->ready;
    if (entry && !(is_stored && entry->value.empty())) txn_.Put(space, entry->key, entry->value);
  }
}

}  // namespace colonnade
