#include "table/write/later_revisions.h"

#include <algorithm>
#include <cassert>

#include "table/cells/tombstone.h"

namespace colonnade {
namespace {

// Where there are more keys than this to look at, the answer is yes, which is always safe.
constexpr size_t kMostKeys = 4096;

bool HasLaterVersion(const TableView& view, const Space& space, const DeleteTarget& target,
                     Timestamp revision) {
  const bool is_insert = target.kind == CellKind::kInsert;
  size_t keys = 0;
  for (auto cell = view.reader.NewCursor(space, KeyRange::Prefix(target.CellPrefix()));
       cell->valid(); cell->Next()) {
    if (++keys > kMostKeys) return true;
    const FamilyLayout* const family = view.layout.FindFamily(FamilyIdOf(cell->key()));
    if (family == nullptr) continue;
    const StoredVersion version = DecodeVersion(*family, cell->key(), cell->value());
    if (version.revision >= revision) return true;
    // An insert goes in front of this version and all that follow it.
    if (is_insert && !family->oldest_first && version.timestamp < revision) return false;
  }
  return false;
}

bool HasLaterTombstone(const TableView& view, std::string_view row_part, Timestamp revision) {
  size_t keys = 0;
  for (auto entry = view.reader.NewCursor(view.layout.tombstones(), KeyRange::Prefix(row_part));
       entry->valid(); entry->Next()) {
    if (++keys > kMostKeys) return true;
    if (Tombstone::Decode(view.layout, entry->key(), entry->value()).revision >= revision) {
      return true;
    }
  }
  return false;
}

bool MeetsLaterVersion(const TableView& view, std::string_view row_part, const Mutation& mutation,
                       Timestamp revision) {
  const DeleteTarget target{mutation.kind, row_part, view.layout.FindFamily(mutation.family),
                            mutation.qualifier};
  if (mutation.kind != CellKind::kDeleteRow) {
    return target.family != nullptr &&
           HasLaterVersion(view, target.family->space, target, revision);
  }
  return std::ranges::any_of(view.layout.record().groups, [&](const auto& group) {
    return HasLaterVersion(view, group.second, target, revision);
  });
}

}  // namespace

bool MeetsLaterRevision(const TableView& view, std::span<const Mutation> mutations,
                        std::span<const uint32_t> positions, Timestamp revision) {
  assert(!positions.empty());
  const std::string row_part = EncodePart(mutations[positions.front()].row);
  const auto is_later = [&](const PendingErase& erase) {
    return erase.revision >= revision && erase.prefix.starts_with(row_part);
  };
  if (std::ranges::any_of(view.pending.All(), is_later) ||
      HasLaterTombstone(view, row_part, revision)) {
    return true;
  }
  return std::ranges::any_of(positions, [&](uint32_t position) {
    return MeetsLaterVersion(view, row_part, mutations[position], revision);
  });
}

}  // namespace colonnade
