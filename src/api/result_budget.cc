#include "api/result_budget.h"

#include <fmt/core.h>

#include "colonnade/error.h"
#include "colonnade/table.h"

namespace colonnade {

void ResultBudget::Add(size_t bytes) {
  const bool first = used_ == 0;
  used_ += bytes + kResultBytesPerCell;
  if (first || used_ <= kMaxResultBytes) return;
  throw Error(Code::kLimitExceeded,
              fmt::format("the result is larger than the {} MiB that one call may return: "
                          "read it with {}",
                          kMaxResultBytes >> 20, instead_));
}

}  // namespace colonnade
