#include "table/cells/index_entries.h"

namespace colonnade {

std::string IndexEntryKey(const FamilyIndex& index, std::string_view key,
                          const StoredVersion& version) {
  std::string row_scratch;
  std::string qualifier_scratch;
  CellView cell{.value = version.value, .timestamp = version.timestamp};
  cell.row = ConsumePart(key, row_scratch);
  ConsumeByte(key);
  cell.qualifier = ConsumePart(key, qualifier_scratch);
  return index.EntryKey(cell);
}

void PutIndexEntries(EngineTransaction& txn, const FamilyLayout& family, std::string_view key,
                     const StoredVersion& version) {
  for (const FamilyIndex& index : family.family_indexes) {
    txn.Put(index.space, IndexEntryKey(index, key, version), {});
  }
}

void EraseIndexEntries(EngineTransaction& txn, const FamilyLayout& family, std::string_view key,
                       const StoredVersion& version) {
  for (const FamilyIndex& index : family.family_indexes) {
    txn.Erase(index.space, IndexEntryKey(index, key, version));
  }
}

void EraseVersion(EngineTransaction& txn, const FamilyLayout& family, std::string_view key,
                  const StoredVersion& version) {
  txn.Erase(family.space, key);
  EraseIndexEntries(txn, family, key, version);
}

}  // namespace colonnade
