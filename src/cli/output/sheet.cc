#include "cli/output/sheet.h"

#include <algorithm>

namespace colonnade::cli {

ColumnNumbers::ColumnNumbers(SheetLayout layout, size_t max_columns)
    : expected_(std::move(layout.expected)), max_columns_(max_columns) {}

std::optional<size_t> ColumnNumbers::NumberOf(const SheetColumn& column) {
  if (numbers_.size() == max_columns_ && !numbers_.contains(column)) return std::nullopt;
  return numbers_.try_emplace(column, numbers_.size()).first->second;
}

std::vector<std::pair<SheetColumn, size_t>> ColumnNumbers::Shown() const {
  std::vector<std::pair<SheetColumn, size_t>> shown(numbers_.begin(), numbers_.end());
  for (const SheetColumn& column : expected_) {
    const auto peer = numbers_.lower_bound({column.rank});
    if (peer == numbers_.end() || peer->first.rank != column.rank) {
      shown.emplace_back(column, SIZE_MAX);
    }
  }
  std::ranges::sort(shown);
  return shown;
}

}  // namespace colonnade::cli
