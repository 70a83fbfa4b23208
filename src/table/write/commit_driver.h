#pragma once

#include <absl/functional/function_ref.h>

#include <span>
#include <vector>

#include "colonnade/internal/arena.h"
#include "table/cells/pending_erases.h"
#include "table/core.h"
#include "table/write/claims.h"

namespace colonnade {

class Lane;

// What one attempt at a commit gives to the writes of one table.
struct Attempt {
  EngineTransaction& txn;
  const TableState& table;
  const Layout& layout;
  Claims& claims;
  Arena& values;  // For bytes that must last until the commit has ended.
  Timestamp now;
  bool may_pack = true;
  // Where the change stream gets its records, and under which id. Without a lane it gets none.
  const Lane* lane = nullptr;
  uint64_t commit_id = 0;
  // The deletes that were too large for it, and that have to be finished afterwards.
  std::vector<PendingErase> postponed = {};
  bool has_packed = false;  // Whether it has met a new row, and packed that.
};

// Calls `body` for each part, under its table's current layout and with its rows to itself, and
// commits all that these calls have written. It starts again if the engine does, or if the claims
// turn out too few. Throws kReadOnly or kTableNotFound first. REQUIRES: as Catalog::Transact().
void DriveCommit(Core& core, std::span<const Catalog::Part> parts, Durability durability,
                 absl::FunctionRef<void(size_t place, Attempt&)> body);

// Does so for some rows of one table.
inline void DriveCommit(Core& core, TableState& table, std::span<const std::string_view> rows,
                        Durability durability, absl::FunctionRef<void(Attempt&)> body) {
  const Catalog::Part only{&table, rows};
  DriveCommit(core, {&only, 1}, durability,
              [body](size_t /*place*/, Attempt& attempt) { body(attempt); });
}

}  // namespace colonnade
