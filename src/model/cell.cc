#include "colonnade/cell.h"

#include "colonnade/cell_batch.h"
#include "model/mutation_rules.h"

namespace colonnade {

Cell Cell::CopyOf(const CellView& cell) {
  return {std::string(cell.row),
          std::string(cell.family),
          std::string(cell.qualifier),
          std::string(cell.value),
          cell.timestamp,
          cell.kind,
          cell.revision};
}

void CellBatch::push_back(const CellView& cell) {
  const CellView* const last = cells_.empty() ? nullptr : &cells_.back();
  const CellView copy{last && last->row == cell.row ? last->row : arena_.Copy(cell.row),
                      last && last->family == cell.family ? last->family : arena_.Copy(cell.family),
                      arena_.Copy(cell.qualifier),
                      arena_.Copy(cell.value),
                      cell.timestamp,
                      cell.kind,
                      cell.revision};
  cells_.push_back(copy);
}

void CellBatch::clear() {
  cells_.clear();
  arena_.Clear();
}

Cell EraseVersions(std::string_view row, std::string_view family, std::string_view qualifier,
                   Timestamp first, Timestamp last) {
  return Cell::CopyOf(
      {row, family, qualifier, std::to_string(first), last, CellKind::kEraseVersions});
}

Cell AggregateInto(std::string_view row, std::string_view family, std::string_view qualifier,
                   Timestamp timestamp, int64_t input) {
  return Cell::CopyOf(
      {row, family, qualifier, EncodeBigEndian(input), timestamp, CellKind::kAggregate});
}

}  // namespace colonnade
