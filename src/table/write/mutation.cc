#include "table/write/mutation.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/key_head.h"
#include "model/mutation_rules.h"
#include "model/text.h"

namespace colonnade {
namespace {

// Neighbouring mutations of one row.
struct Run {
  uint64_t lead = 0;  // The row's first bytes that not all rows share, as a number.
  uint32_t first = 0;
  uint32_t end = 0;
};

std::vector<Run> FindRuns(std::span<const Mutation> mutations) {
  std::vector<Run> runs;
  for (uint32_t position = 0; position < mutations.size(); ++position) {
    if (position == 0 || mutations[position].row != mutations[position - 1].row) {
      runs.push_back({.first = position});
    }
    runs.back().end = position + 1;
  }
  return runs;
}

// Most comparisons are settled by the leads, without a look at the rows' scattered bytes.
void SortRuns(std::vector<Run>& runs, std::span<const Mutation> mutations) {
  const auto row_of = [mutations](const Run& run) { return mutations[run.first].row; };
  if (std::ranges::is_sorted(runs, {}, row_of)) return;
  std::string_view shared = row_of(runs.front());
  for (const Run& run : runs) {
    shared = {shared.begin(), std::ranges::mismatch(shared, row_of(run)).in1};
  }
  for (Run& run : runs) run.lead = HeadAt(row_of(run), shared.size());
  std::ranges::sort(runs, [&row_of](const Run& left, const Run& right) {
    if (left.lead != right.lead) return left.lead < right.lead;
    const int order = row_of(left).compare(row_of(right));
    return order != 0 ? order < 0 : left.first < right.first;
  });
}

}  // namespace

Mutation ToMutation(const CellView& cell, const FamilyLayout* family, const EngineLimits& limits,
                    bool is_canonical) {
  CheckMutation(cell, family != nullptr ? family->definition : nullptr);
  if (cell.bytes() > limits.cell_bytes) {
    throw Error(Code::kLimitExceeded, fmt::format("here a cell has at most {} bytes (row {})",
                                                  limits.cell_bytes, Quoted(cell.row)));
  }
  DataType type =
      family != nullptr && cell.kind == CellKind::kInsert ? family->definition->type : DataType();
  if (type != DataType() && !is_canonical &&
      StoredTextOf(*family->definition, cell.value, cell.row) != cell.value)
    type = {};
  return {.row = cell.row,
          .qualifier = cell.qualifier,
          .value = HasValue(cell.kind) ? cell.value : std::string_view(),
          .timestamp = cell.timestamp,
          .family = cell.kind == CellKind::kDeleteRow ? uint8_t{0} : family->id,
          .kind = cell.kind,
          .type = type,
          .id_epoch = static_cast<uint16_t>(family != nullptr ? family->definition->id_epoch : 0)};
}

std::vector<Mutation> ToMutations(std::span<const CellView> cells, const Layout& layout,
                                  const EngineLimits& limits) {
  std::vector<Mutation> mutations;
  mutations.reserve(cells.size());
  for (const CellView& cell : cells) {
    mutations.push_back(ToMutation(cell, layout.FindFamily(cell.family), limits));
  }
  return mutations;
}

RowOrder::RowOrder(std::span<const Mutation> mutations) {
  std::vector<Run> runs = FindRuns(mutations);
  SortRuns(runs, mutations);
  rows_.reserve(runs.size());
  starts_.reserve(runs.size() + 1);
  positions_.reserve(mutations.size());
  uint64_t last_lead = 0;
  for (const Run& run : runs) {
    const std::string_view row = mutations[run.first].row;
    if (std::exchange(last_lead, run.lead) != run.lead || rows_.empty() || rows_.back() != row) {
      rows_.push_back(row);
      starts_.push_back(positions_.size());
    }
    for (uint32_t position = run.first; position < run.end; ++position) {
      positions_.push_back(position);
    }
  }
  starts_.push_back(positions_.size());
}

}  // namespace colonnade
