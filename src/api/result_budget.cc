#include "api/result_budget.h"

#include <fmt/core.h>

#include "colonnade/error.h"
#include "colonnade/table.h"

namespace colonnade {
namespace {

// About what a cell takes in memory beside its bytes, so that empty cells are bounded too.
constexpr size_t kItemOverhead = 128;

}  // namespace

void ResultBudget::Add(size_t bytes) {
  const bool first = used_ == 0;
  used_ += bytes + kItemOverhead;
  if (first || used_ <= kMaxResultBytes) return;
  throw Error(Code::kLimitExceeded,
              fmt::format("the result is larger than the {} MiB that one call may return: "
                          "read it with {}",
                          kMaxResultBytes >> 20, instead_));
}

}  // namespace colonnade
