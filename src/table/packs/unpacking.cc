#include "table/packs/unpacking.h"

#include <cassert>

#include "table/packs/pack.h"
#include "table/packs/unpacking_cursor.h"

namespace colonnade {

std::unique_ptr<Cursor> UnpackingReader::NewCursor(const Space& space, const KeyRange& range,
                                                   CursorOptions options) const {
  return space.has_packs ? NewUnpackingCursor(stored_, space, range, options)
                         : stored_.NewCursor(space, range, options);
}

// Without a snapshot the cell has to be read first, since it may move into the pack meanwhile, but
// never out of it.
std::optional<std::string> UnpackingReader::Get(const Space& space, std::string_view key) const {
  std::optional<std::string> value = stored_.Get(space, key);
  if (value || !space.has_packs || !IsUnqualifiedKey(key)) return value;
  const std::optional<std::string> pack = stored_.Get(space, PackKey(RowPartOf(key)));
  if (!pack) return std::nullopt;
  const uint8_t family = FamilyIdOf(key);
  for (PackReader cells(*pack); !cells.done() && !value;) {
    if (const PackedCell cell = cells.Next(); cell.family == family)
      AssignAsStored(cell, value.emplace());
  }
  return value;
}

void UnpackingTransaction::Erase(const Space& space, std::string_view key) {
  stored_.Erase(space, key);
  if (space.has_packs && IsUnqualifiedKey(key))
    ErasedIn(space, RowPartOf(key)).set(FamilyIdOf(key));
}

void UnpackingTransaction::EraseRange(const Space& space, const KeyRange& range) {
  if (!space.has_packs) return stored_.EraseRange(space, range);
  assert(range.IsWithinOneRow());
  const std::string_view row_part = RowPartOf(range.begin);
  stored_.EraseRange(space, range.Intersect({FamilyKey(row_part, 1)}));
  std::bitset<256>& families = ErasedIn(space, row_part);
  for (size_t family = 1; family < families.size(); ++family) {
    if (range.Contains(ColumnKey(row_part, family, {}))) families.set(family);
  }
}

void UnpackingTransaction::Finish() {
  for (const auto& [place, erased] : erased_) {
    const std::optional<std::string> pack = stored_.Get(erased.space, PackKey(place.second));
    if (!pack) continue;
    PackBuilder kept;
    bool has_changed = false;
    for (PackReader cells(*pack); !cells.done();) {
      const PackedCell cell = cells.Next();
      has_changed |= erased.families[cell.family];
      if (!erased.families[cell.family]) kept.Add(cell);
    }
    if (kept.empty()) {
      stored_.Erase(AsStored(erased.space), PackKey(place.second));
    } else if (has_changed) {
      kept.Store(stored_, erased.space, place.second);
    }
  }
}

std::bitset<256>& UnpackingTransaction::ErasedIn(const Space& space, std::string_view row_part) {
  return erased_.try_emplace({space.id, std::string(row_part)}, Erased{space})
      .first->second.families;
}

}  // namespace colonnade
