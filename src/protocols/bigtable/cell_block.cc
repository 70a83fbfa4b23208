#include "protocols/bigtable/cell_block.h"

#include <fmt/core.h>

#include <algorithm>

#include "colonnade/error.h"
#include "colonnade/table.h"
#include "model/text.h"

namespace colonnade::bigtable {
namespace {

// A block ends with the row that takes it to this size.
constexpr size_t kBlockBytes = size_t{64} << 10;
// A row is cut once the block has this much of it.
constexpr size_t kMaxCellsOfRow = 1024;
constexpr size_t kMaxBytesOfRow = size_t{1} << 20;

bool IsSameColumn(const CellView& a, const CellView& b) {
  return a.qualifier == b.qualifier && a.family == b.family && a.row == b.row;
}

}  // namespace

CellBlock::CellBlock(const Schema& schema) {
  for (const Family& family : schema.families) {
    if (family.options.oldest_first == true) oldest_first_.push_back(family.name);
  }
}

bool CellBlock::Add(const CellView& cell) {
  if (cells_.empty() || cell.row != cells_.back().row) {
    if (!cells_.empty() && (ends_with_row_ || cells_.bytes() >= kBlockBytes)) return false;
    cells_before_row_ = cells_.size();
    bytes_before_row_ = cells_.bytes();
  } else if (cells_.size() - cells_before_row_ >= kMaxCellsOfRow ||
             cells_.bytes() - bytes_before_row_ >= kMaxBytesOfRow) {
    has_cut_row_ = !IsOldestFirst(cell) || !IsSameColumn(cell, cells_.back());
    if (has_cut_row_) return false;
    if (cells_.bytes() > kMaxResultBytes) {
      throw Error(Code::kLimitExceeded,
                  fmt::format("the family {} has TIME_ORDER DESC, and a column of the row {} has "
                              "more than {} MiB of versions to turn round: give a range of times",
                              Quoted(cell.family), Quoted(cell.row), kMaxResultBytes >> 20));
    }
  }
  cells_.push_back(cell);
  return true;
}

std::span<const CellView> CellBlock::Finish() {
  if (oldest_first_.empty()) return {cells_.begin(), cells_.end()};
  turned_.assign(cells_.begin(), cells_.end());
  for (auto first = turned_.begin(); first != turned_.end();) {
    const auto end = std::find_if_not(
        first, turned_.end(), [first](const CellView& cell) { return IsSameColumn(cell, *first); });
    if (IsOldestFirst(*first)) std::reverse(first, end);
    first = end;
  }
  return turned_;
}

void CellBlock::Clear() {
  cells_.clear();
  ends_with_row_ = has_cut_row_ = false;
}

bool CellBlock::IsOldestFirst(const CellView& cell) const {
  return std::ranges::count(oldest_first_, cell.family) != 0;
}

}  // namespace colonnade::bigtable
