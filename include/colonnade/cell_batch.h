#pragma once

#include <cassert>
#include <cstddef>
#include <span>
#include <vector>

#include "colonnade/cell.h"
#include "colonnade/internal/arena.h"

#pragma GCC visibility push(default)

namespace colonnade {

// A list of cells that owns their bytes, without an allocation per cell. The bytes stay put when
// the batch grows or is moved.
class CellBatch {
 public:
  using value_type = CellView;

  // Copies the cell's bytes. A row or family equal to the previous cell's is shared with it.
  void push_back(const CellView& cell);

  const CellView& operator[](size_t index) const {
    assert(index < size());
    return cells_[index];
  }
  const CellView& back() const {
    assert(!empty());
    return cells_.back();
  }
  const CellView* begin() const { return cells_.data(); }
  const CellView* end() const { return cells_.data() + cells_.size(); }
  size_t size() const { return cells_.size(); }
  bool empty() const { return cells_.empty(); }
  void reserve(size_t cells) { cells_.reserve(cells); }
  void clear();

  // The memory that the cells take, overhead included.
  size_t bytes() const { return arena_.bytes() + cells_.size() * sizeof(CellView); }

 private:
  Arena arena_;
  std::vector<CellView> cells_;
};

}  // namespace colonnade

#pragma GCC visibility pop
