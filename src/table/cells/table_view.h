#pragma once

#include "engine/cursor.h"
#include "table/catalog/table_state.h"
#include "table/cells/pending_erases.h"
#include "table/cells/retention.h"

namespace colonnade {

// One table as a snapshot or a transaction sees it: all that decides which versions are live.
struct TableView {
  // REQUIRES: `spaces` was opened before this call, and `current` is the layout that it holds.
  TableView(const SpaceReader& spaces, const TableState& table, const Layout& current,
            Timestamp time)
      : reader(spaces),
        layout(current),
        now(time),
        pending(table.may_have_pending_erases || table.may_have_staged_erases
                    ? PendingErases(spaces, current)
                    : PendingErases()) {}
  TableView(const TableView&) = delete;
  TableView& operator=(const TableView&) = delete;

  Retention NewRetention() const { return {now, pending}; }

  const SpaceReader& reader;
  const Layout& layout;
  const Timestamp now;
  PendingErases pending;
};

}  // namespace colonnade
