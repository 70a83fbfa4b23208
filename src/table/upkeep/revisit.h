#pragma once

#include <absl/functional/function_ref.h>

#include <stop_token>
#include <string_view>

#include "table/cells/table_view.h"
#include "table/core.h"

namespace colonnade {

// Changes entries of a table's space while writers go on. Entries are picked on a snapshot, which
// holds no row; `act` then gets those that are still the same, a few at a time, with their rows.
class Revisit {
 public:
  using Pick = absl::FunctionRef<bool(std::string_view key, std::string_view value)>;
  using Act = absl::FunctionRef<void(Transaction&, std::string_view key, std::string_view value)>;

  Revisit(Core& core, TableState& table, const TableView& snapshot, std::stop_token stop)
      : core_(core), table_(table), snapshot_(snapshot), stop_(std::move(stop)) {}

  // Returns false, with the work unfinished, if the table's layout is no longer the snapshot's.
  // The commits are deferred.
  bool Run(const Space& space, const KeyRange& range, Pick pick, Act act) const;
  // The same for an index.
  bool Run(const IndexLayout& index, Pick pick, Act act) const;

 private:
  struct Picked;

  bool Run(const Space& space, const KeyRange& range, Pick pick, Act act,
           absl::FunctionRef<std::string(std::string_view key)> row_part_of) const;
  bool Commit(const Space& space, const std::vector<Picked>& picked, Act act) const;

  Core& core_;
  TableState& table_;
  const TableView& snapshot_;
  const std::stop_token stop_;
};

}  // namespace colonnade
