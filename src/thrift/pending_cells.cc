#include "thrift/pending_cells.h"

#include <algorithm>
#include <utility>

#include "model/mutation_rules.h"

namespace colonnade::thrift {

PendingCells::PendingCells(std::shared_ptr<Table> table, bool ignore_unknown_families)
    : table_(std::move(table)),
      ignore_unknown_families_(ignore_unknown_families),
      schema_(table_->GetSchema()) {}

void PendingCells::Add(std::span<const CellView> cells) {
  bool is_schema_fresh = false;
  for (const CellView& cell : cells) {
    const Family* family = schema_.FindFamily(cell.family);
    if (!family && cell.kind != CellKind::kDeleteRow) {
      if (!std::exchange(is_schema_fresh, true)) FollowSchema();
      family = schema_.FindFamily(cell.family);
      if (!family && ignore_unknown_families_) continue;
    }
    CheckMutation(cell, family);
    if (cell.kind == CellKind::kInsert && family->type != DataType())
      StoredTextOf(*family, cell.value, cell.row);  // This throws if the value does not fit.
    cells_.push_back(cell);
  }
}

void PendingCells::FollowSchema() {
  Schema current = table_->GetSchema();
  if (current.generation == schema_.generation) return;
  CellBatch followed;
  for (CellView cell : cells_) {
    if (cell.kind != CellKind::kDeleteRow) {
      const Family& before = *schema_.FindFamily(cell.family);
      const auto family = std::ranges::find(current.families, before.id, &Family::id);
      if (family == current.families.end() || family->dropped ||
          family->id_epoch != before.id_epoch)
        continue;
      cell.family = family->name;
    }
    followed.push_back(cell);
  }
  cells_ = std::move(followed);
  schema_ = std::move(current);
}

}  // namespace colonnade::thrift
