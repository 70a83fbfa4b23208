#include "index/family_index.h"

#include "model/ordered_bytes.h"

namespace colonnade {

std::string FamilyIndex::EntryKey(const CellView& cell) const {
  std::string key;
  AppendPart(
      key,
      (kind == FamilyIndexKind::kValue ? cell.value : cell.qualifier).substr(0, kMaxIndexedBytes));
  AppendPart(key, cell.row);
  AppendPart(key, cell.qualifier);
  AppendInt64(key, cell.timestamp);
  return key;
}

}  // namespace colonnade
