#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <string>
#include <string_view>

#include "table/cells/table_view.h"
#include "table/core.h"

// A cluster's snapshot lasts only minutes. So work that reads a whole table is written as a *pass*,
// which notes how far it has come, and can be started again from there on a new snapshot.
namespace colonnade {

// Calls `pass`, which takes its own snapshot, and calls it again whenever it throws kBadSnapshot.
// The pass changes `progress` as it goes. If a few in succession fail without doing so, that error
// is thrown.
void AcrossSnapshots(const std::string& progress, absl::FunctionRef<void()> pass);

// The same for a pass that is given a new view of the table each time, and keeps `from` at the key
// where the next would start. That is empty at first. Cells expire as of `time`, or else as of each
// view's start. Throws kTableNotFound. Unless the caller has a MaintenanceLock, the pass must first
// check that the table still has the spaces which it reads.
void AcrossSnapshots(Core& core, const TableState& table, const Layout& layout,
                     std::optional<Timestamp> time,
                     absl::FunctionRef<void(const TableView& view, std::string& from)> pass);

// Returns where a pass starts again that has come to a key of one of the layout's spaces. In a
// group that is the start of the key's column, whose versions must be judged together.
std::string_view RestartKeyOf(const Layout& layout, const Space& space, std::string_view key);

}  // namespace colonnade
