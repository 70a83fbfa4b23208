#include "formats/row_writer.h"

#include <algorithm>
#include <cassert>

namespace colonnade::formats {

ColumnNumbers::ColumnNumbers(std::vector<OutputColumn> expected, size_t max_columns)
    : expected_(std::move(expected)), max_columns_(max_columns) {
  assert(!expected_.empty());
}

std::optional<size_t> ColumnNumbers::NumberOf(const OutputColumn& column) {
  if (numbers_.size() == max_columns_ && !numbers_.contains(column)) return std::nullopt;
  return numbers_.try_emplace(column, numbers_.size()).first->second;
}

std::vector<std::pair<OutputColumn, size_t>> ColumnNumbers::Shown() const {
  std::vector<std::pair<OutputColumn, size_t>> shown(numbers_.begin(), numbers_.end());
  for (const OutputColumn& column : expected_) {
    const auto peer = numbers_.lower_bound({column.rank});
    if (peer == numbers_.end() || peer->first.rank != column.rank) {
      shown.emplace_back(column, kAbsent);
    }
  }
  std::ranges::sort(shown);
  return shown;
}

}  // namespace colonnade::formats
