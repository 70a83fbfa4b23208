#include "protocols/bigtable/filter.h"

#include <algorithm>
#include <utility>

#include "protocols/bigtable/filter_parser.h"

namespace colonnade::bigtable {

Filter::Filter(const std::string& serialized, std::stop_token stop)
    : root_(ParseFilter(serialized)), stop_(std::move(stop)) {}

Pushdown Filter::PushInto(const Schema& schema) const {
  Pushdown pushdown(schema);
  root_->Describe(pushdown);
  return pushdown;
}

void Filter::Apply(std::string_view row, RowSource source, Sink sink) {
  bool is_final_pass = false;
  for (bool is_first_pass = true; !is_final_pass; is_first_pass = false) {
    root_->StartPass(row, is_first_pass);
    is_final_pass = root_->IsSettled();
    bool is_first_block = true;
    source([&](std::span<const CellView> cells, bool is_last) {
      Block block{.cells = cells.size(),
                  .is_whole_row = std::exchange(is_first_block, false) && is_last,
                  .stop = stop_};
      matches_.clear();
      for (const CellView& cell : cells) matches_.push_back({&cell});
      root_->Apply(block, matches_);
      is_final_pass |= block.is_whole_row;
      if (!is_final_pass) return true;
      if (!block.sunk.empty()) {
        matches_.insert(matches_.end(), block.sunk.begin(), block.sunk.end());
        MergeCopies(matches_);
      }
      return std::ranges::all_of(matches_, sink);
    });
  }
}

}  // namespace colonnade::bigtable
