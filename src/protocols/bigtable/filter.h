#pragma once

#include <absl/functional/function_ref.h>

#include <span>
#include <string>
#include <string_view>

#include "protocols/bigtable/filter_step.h"

namespace colonnade::bigtable {

// A RowFilter that has been checked, and is applied to one row after another. Its memory does not
// grow with a row. Not thread-safe.
class Filter {
 public:
  // Takes the next cells of a row, and whether they are its last. Returns whether it wants more.
  using BlockTaker = absl::FunctionRef<bool(std::span<const CellView> cells, bool is_last)>;
  // Gives all cells of a row, or until no more are wanted, and the same ones each time.
  using RowSource = absl::FunctionRef<void(BlockTaker take)>;
  // Takes a cell that has passed, and returns whether it wants more.
  using Sink = absl::FunctionRef<bool(const Match& match)>;

  // Throws as ParseFilter() does. After a request to stop, Apply() throws kCancelled.
  Filter(const std::string& serialized, std::stop_token stop);

  // Returns what a scan of a table can do of it. The schema must outlive the result.
  Pushdown PushInto(const Schema& schema) const;
  // Whether Apply() may read a row more than once.
  bool may_read_again() const { return may_read_again_; }

  // Gives `sink` what the filter leaves of a row, in order.
  void Apply(std::string_view row, RowSource source, Sink sink);

 private:
  const StepPtr root_;
  const std::stop_token stop_;
  const bool may_read_again_ = !root_->IsSettled();
  Matches matches_;  // Kept for its capacity.
};

}  // namespace colonnade::bigtable
