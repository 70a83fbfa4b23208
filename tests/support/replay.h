#pragma once

#include <vector>

#include "colonnade/changes.h"
#include "colonnade/table.h"

namespace colonnade::test {

// Does to a copy of a table what a change has done to the original.
inline void Replay(const Change& change, Table& copy) {
  std::vector<CellView> cells;
  for (const Cell& mutation : change.mutations) cells.push_back(mutation.view());
  if (change.kind == Change::Kind::kTruncate) {
    CellBatch deletes;
    for (const CellView& cell : copy.Scan({.cell_limit_per_family = 1, .keys_only = true}))
      deletes.push_back(DeleteRow(cell.row));
    for (const CellView& cell : deletes) copy.Write({cell});
  } else if (change.kind == Change::Kind::kSchema) {
    Schema schema = change.schema.value();
    schema.generation = copy.GetSchema().generation;
    copy.Alter(schema);
  } else {
    copy.Write(cells);
  }
}

}  // namespace colonnade::test
