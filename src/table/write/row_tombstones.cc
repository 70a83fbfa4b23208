#include "table/write/row_tombstones.h"

#include <algorithm>
#include <array>

namespace colonnade {

void RowTombstones::Add(const DeleteTarget& target, Timestamp timestamp, Timestamp revision) {
  std::string key = target.TombstoneKey(timestamp);
  txn_.Put(view_.layout.tombstones(), key, EncodeTombstoneValue(revision));
  added_.insert(std::move(key));
}

bool RowTombstones::Hide(const FamilyLayout& family, std::string_view qualifier,
                         Timestamp timestamp, Timestamp latest) {
  if (!stored_) {
    stored_ = txn_.NewCursor(view_.layout.tombstones(), KeyRange::Prefix(row_part_));
    any_stored_ = stored_->valid();
  }
  if (!any_stored_ && added_.empty()) return false;
  constexpr std::array kKinds = {CellKind::kDeleteRow, CellKind::kDeleteFamily,
                                 CellKind::kDeleteColumn, CellKind::kDeleteVersion};
  return std::ranges::any_of(kKinds, [&](CellKind kind) {
    return AnyActs(DeleteTarget{kind, row_part_, &family, qualifier}.TombstonesCovering(
        kind == CellKind::kDeleteVersion ? timestamp : latest));
  });
}

bool RowTombstones::AnyActs(const KeyRange& keys) {
  const auto added = added_.lower_bound(keys.begin);
  if (added != added_.end() && keys.EndsAfter(*added)) return true;
  if (!any_stored_) return false;
  for (stored_->Seek(keys.begin); stored_->valid() && keys.EndsAfter(stored_->key());
       stored_->Next()) {
    if (Tombstone::Decode(view_.layout, stored_->key(), stored_->value()).Acts(view_.now)) {
      return true;
    }
  }
  return false;
}

}  // namespace colonnade
