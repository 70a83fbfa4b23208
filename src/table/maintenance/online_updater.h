#pragma once

#include <absl/functional/function_ref.h>

#include <stop_token>
#include <string_view>

#include "table/cells/table_view.h"
#include "table/core.h"

namespace colonnade {

// Changes entries of a table's spaces while writers go on. `pick` chooses entries on a snapshot,
// which locks no row. A few at a time, their rows are then claimed in a transaction, and `act` is
// called for each entry that nobody has written since. The commits are deferred.
class OnlineUpdater {
 public:
  using Pick = absl::FunctionRef<bool(std::string_view key, std::string_view value)>;
  using Act =
      absl::FunctionRef<void(EngineTransaction&, std::string_view key, std::string_view value)>;

  // It starts at the key `from`, and keeps that up as a pass of AcrossSnapshots() must.
  OnlineUpdater(Core& core, TableState& table, const TableView& snapshot, std::string& from,
                std::stop_token stop)
      : core_(core), table_(table), snapshot_(snapshot), from_(from), stop_(std::move(stop)) {}

  // Updates a range of a space whose keys start with their row: a group's, or that of the
  // tombstones. Returns false, with the work unfinished, if the table's layout is no longer the
  // snapshot's.
  bool Run(const Space& space, const KeyRange& range, Pick pick, Act act) const;
  // Updates the entries of a declared index. Returns false, with the work unfinished, if the
  // table's layout is no longer the snapshot's.
  bool Run(const IndexLayout& index, Pick pick, Act act) const;

 private:
  struct Picked;

  bool Run(const Space& space, const KeyRange& range, Pick pick, Act act,
           absl::FunctionRef<std::string(std::string_view key)> row_part_of) const;
  bool Commit(const Space& space, const std::vector<Picked>& picked, Act act) const;

  Core& core_;
  TableState& table_;
  const TableView& snapshot_;
  std::string& from_;
  const std::stop_token stop_;
};

}  // namespace colonnade
