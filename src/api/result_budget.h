#pragma once

#include <cstddef>
#include <string_view>

#include "colonnade/cell.h"

namespace colonnade {

// About what a cell takes in memory beside its bytes, so that empty cells are bounded too.
inline constexpr size_t kResultBytesPerCell = 128;

// Holds a result that is returned in one piece to kMaxResultBytes.
class ResultBudget {
 public:
  // `instead` ends the error's sentence "read it with ...", and must outlive this object.
  explicit ResultBudget(std::string_view instead) : instead_(instead) {}

  // Counts one more item of the result. Throws kLimitExceeded if it does not fit, unless it is the
  // first.
  void Add(size_t bytes);
  void Add(const CellView& cell) { Add(cell.bytes()); }

 private:
  std::string_view instead_;
  size_t used_ = 0;
};

}  // namespace colonnade
