#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "colonnade/table.h"
#include "table/cells/table_view.h"
#include "table/core.h"
#include "table/packs/unpacking.h"

namespace colonnade {

// A TableView that keeps its snapshot and its layout alive.
using TableViewPtr = std::shared_ptr<const TableView>;

// A snapshot of the engine, with the time by which its cells expire. Thread-safe.
class LocalSnapshot final : public Snapshot {
 public:
  // Cells expire as of `time`, or else as of now.
  explicit LocalSnapshot(std::shared_ptr<Core> core, std::optional<Timestamp> time = {})
      : core_(std::move(core)),
        last_layout_(Layout::LastNumber()),
        reader_(new UnpackingReader(core_->engine->TakeSnapshot())),
        now_(time ? *time : core_->expiry.Now()) {}

  // Shows what `reader` does, whose snapshot was taken after the layout `last_layout` was made.
  LocalSnapshot(std::shared_ptr<Core> core, uint64_t last_layout,
                std::unique_ptr<SpaceReader> reader, Timestamp time)
      : core_(std::move(core)),
        last_layout_(last_layout),
        reader_(new UnpackingReader(std::move(reader))),
        now_(time) {}

  // Returns the table as of `snapshot` or, given none, as it is now. Throws kTableNotFound, or
  // kBadSnapshot for a snapshot of another database.
  static TableViewPtr View(const std::shared_ptr<Core>& core, const TableState& table,
                           const std::shared_ptr<const Snapshot>& snapshot = {});

 private:
  // Returns the layout that the table has in this snapshot. Throws kTableNotFound.
  std::shared_ptr<const Layout> LayoutOf(const TableState& table) const;

  const std::shared_ptr<Core> core_;
  const uint64_t last_layout_;  // The number of the last that was made before the snapshot.
  const std::unique_ptr<SpaceReader, DeleteUnlessInherited> reader_;
  const Timestamp now_;
  mutable std::mutex mutex_;
  mutable std::map<uint32_t, std::shared_ptr<const Layout>> layouts_;  // By table.
};

}  // namespace colonnade
