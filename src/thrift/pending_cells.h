#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "colonnade/cell_batch.h"
#include "colonnade/table.h"

namespace colonnade::thrift {

// Mutations that have been checked as a Writer checks them, and wait to be written somewhere else
// or later. Not thread-safe.
class PendingCells {
 public:
  PendingCells(std::shared_ptr<Table> table, bool ignore_unknown_families);

  // Copies the cells up to a bad one, for which it throws. The schema is read again only if a
  // family is unknown.
  void Add(std::span<const CellView> cells);

  // Reads the schema again. Cells follow a family that was renamed, and go with one that was
  // dropped.
  void FollowSchema();

  // The cells name their families as the schema of this generation does.
  int64_t generation() const { return schema_.generation; }
  const CellBatch& cells() const { return cells_; }
  CellBatch Take() { return std::exchange(cells_, {}); }

 private:
  std::shared_ptr<Table> table_;
  bool ignore_unknown_families_;
  Schema schema_;
  CellBatch cells_;
};

}  // namespace colonnade::thrift
