#include "colonnade/cell.h"

#include "colonnade/cell_batch.h"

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

}  // namespace colonnade
