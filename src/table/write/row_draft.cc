#include "table/write/row_draft.h"

#include "table/cells/index_entries.h"

namespace colonnade {

std::optional<StoredVersion> RowDraft::Get(const FamilyLayout& family, std::string_view key) {
  if (const auto change = changes_.find(key); change != changes_.end()) {
    return change->second.version;
  }
  const std::optional<std::string> stored = txn_.Get(family.space, key);
  if (!stored) return std::nullopt;
  return DecodeVersion(family, key, arena_.Copy(*stored));
}

void RowDraft::Put(const FamilyLayout& family, std::string_view key, StoredVersion version,
                   const std::optional<StoredVersion>& replaced) {
  if (replaced) EraseIndexEntries(txn_, family, key, *replaced);
  PutVersion(txn_, family, key, version);
  PutIndexEntries(txn_, family, key, version);
  if (family.is_counter) version.value = arena_.Copy(version.value);
  changes_[std::string(key)] = {&family, version};
}

// Merges two sorted sequences: the keys that are stored, and those that this draft has changed.
// Where both have a key, the change wins. `changes_` holds the keys of all of the row's spaces, so
// those of other spaces are stepped over, as are those of dropped families.
bool RowDraft::Visit(const Space& space, const KeyRange& keys, Visitor visit, size_t max_keys) {
  const std::unique_ptr<Cursor> stored = txn_.NewCursor(space, keys);
  auto change = changes_.lower_bound(keys.begin);
  for (size_t steps = 0;; ++steps) {
    const bool changes_left = change != changes_.end() && keys.EndsAfter(change->first);
    if (!changes_left && !stored->valid()) return true;
    if (steps == max_keys) return false;
    const bool is_changed = changes_left && (!stored->valid() || change->first <= stored->key());
    const bool is_stored = stored->valid() && (!is_changed || change->first == stored->key());
    const std::string_view key = is_changed ? std::string_view(change->first) : stored->key();

    Change entry = is_changed ? change->second : Change{view_.layout.FindFamily(FamilyIdOf(key))};
    const bool is_ours = entry.family != nullptr && entry.family->space == space;
    if (is_ours && !is_changed) entry.version = DecodeVersion(*entry.family, key, stored->value());
    const Verdict verdict =
        is_ours && entry.version
            ? visit(*entry.family, ColumnKeyOf(*entry.family, key), *entry.version)
            : Verdict{};
    if (verdict.erase) EraseVersion(txn_, *entry.family, key, *entry.version);

    // An erased key that was never stored is forgotten, so that later visits do not step over it.
    if (verdict.erase && is_stored) changes_[std::string(key)] = {entry.family};
    if (is_changed) {
      change = verdict.erase && !is_stored ? changes_.erase(change) : std::next(change);
    }
    if (verdict.stop) return true;
    if (is_stored) stored->Next();
  }
}

}  // namespace colonnade
