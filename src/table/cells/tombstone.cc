#include "table/cells/tombstone.h"

#include <algorithm>
#include <chrono>

#include "table/cells/cell_codec.h"

namespace colonnade {
namespace {

bool IsOldestFirst(CellKind kind, const FamilyLayout* family) {
  return kind != CellKind::kDeleteRow && family != nullptr && family->oldest_first;
}

}  // namespace

std::string DeleteTarget::CellPrefix() const {
  if (kind == CellKind::kDeleteRow) return std::string(row_part);
  if (kind == CellKind::kDeleteFamily) return FamilyKey(row_part, family->id);
  return ColumnKey(row_part, family->id, qualifier);
}

std::string DeleteTarget::TombstonePrefix() const {
  return ColumnKey(row_part, kind == CellKind::kDeleteRow ? 0 : family->id,
                   kind < CellKind::kDeleteColumn ? std::string_view() : qualifier) +
         static_cast<char>(kind);
}

std::string DeleteTarget::TombstoneKey(Timestamp timestamp) const {
  std::string key = TombstonePrefix();
  AppendTimestamp(key, timestamp, IsOldestFirst(kind, family));
  return key;
}

KeyRange DeleteTarget::TombstonesCovering(Timestamp timestamp) const {
  const std::string key = TombstoneKey(timestamp);
  if (kind == CellKind::kDeleteVersion) return {key, KeyAfter(key)};
  const KeyRange all = KeyRange::Prefix(TombstonePrefix());
  return IsOldestFirst(kind, family) ? KeyRange{key, all.end} : KeyRange{all.begin, KeyAfter(key)};
}

std::string EncodeTombstoneValue(Timestamp revision) {
  std::string value;
  AppendInt64(value, revision);
  return value;
}

Tombstone Tombstone::Decode(const Layout& layout, std::string_view key, std::string_view value) {
  Tombstone tombstone;
  tombstone.family = layout.FindFamily(FamilyIdOf(key));
  tombstone.column_key = key.substr(0, key.size() - 1 - kTimestampBytes);
  key.remove_prefix(tombstone.column_key.size());
  tombstone.kind = CellKind{ConsumeByte(key)};
  tombstone.timestamp = ConsumeTimestamp(key, IsOldestFirst(tombstone.kind, tombstone.family));
  tombstone.revision = ConsumeInt64(value);
  return tombstone;
}

bool Tombstone::Acts(Timestamp now) const {
  constexpr std::chrono::nanoseconds kLifetime = std::chrono::days(10);
  if (kind != CellKind::kDeleteRow && family == nullptr) return false;
  return std::max(timestamp, revision) >= now - kLifetime.count();
}

}  // namespace colonnade
