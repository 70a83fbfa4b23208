#include "table/write/claims.h"

#include <algorithm>

namespace colonnade {

void Claims::Need(std::string_view row) {
  if (!std::ranges::binary_search(first_, row) && !needed_.contains(row)) needed_.emplace(row);
}

void Claims::Check() const {
  if (first_.size() + needed_.size() != rows().size()) throw TooFew();
}

void Claims::Grow() {
  if (needed_.empty()) return;
  grown_.clear();
  std::ranges::merge(first_, needed_, std::back_inserter(grown_), std::less<std::string_view>());
}

}  // namespace colonnade
