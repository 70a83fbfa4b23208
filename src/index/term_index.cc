#include "index/term_index.h"

#include "model/ordered_bytes.h"

namespace colonnade {

std::string TermIndex::EntryKey(const CellView& cell) const {
  std::string key;
  AppendPart(key,
             (kind == TermKind::kValue ? cell.value : cell.qualifier).substr(0, kMaxTermBytes));
  AppendPart(key, cell.row);
  AppendPart(key, cell.qualifier);
  AppendInt64(key, cell.timestamp);
  return key;
}

}  // namespace colonnade
