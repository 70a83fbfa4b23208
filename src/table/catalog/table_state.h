#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "engine/engine.h"
#include "table/catalog/gate.h"
#include "table/catalog/layout.h"

namespace colonnade {

// What all handles on one table share. Thread-safe.
class TableState {
 public:
  TableState(std::string path, TableRecord record);

  uint32_t id() const { return id_; }
  std::string path() const;
  // Throws kTableNotFound once the table is dropped.
  std::shared_ptr<const Layout> layout() const;

  // Cheaper than asking again. REQUIRES: the caller holds on to the layout.
  bool StillHas(const Layout& layout) const { return current_ == &layout; }

  RowClaim ClaimOf(std::span<const std::string_view> rows) const { return {id_, home_, rows}; }

  // Writers share it for one commit. The layout changes only while someone has it alone, so no
  // commit lands under a layout that has been replaced.
  Gate fence;
  // Held alone by whoever needs the layout to stay for longer. It is taken before `fence`.
  Gate upkeep;

  // Set before a pending erase is committed. Until then reads need not look for any.
  std::atomic<bool> may_have_pending_erases = false;
  // Whether writes or a change of schema may have left dead versions since the last sweep.
  std::atomic<bool> changed_since_sweep = true;
  // The latest time by which a reader has told its live cells from expired ones, if it has a TTL.
  std::atomic<Timestamp> read_at = kAutoTimestamp;

 private:
  friend class Catalog;

  void SetPath(std::string path);
  void SetLayout(std::shared_ptr<const Layout> layout);

  const uint32_t id_;
  const Space home_;
  // A peer has changed its record, or thawed it, since this process last took it for upkeep.
  std::atomic<bool> changed_elsewhere_ = false;
  mutable std::mutex mutex_;
  std::string path_;
  std::shared_ptr<const Layout> layout_;
  std::atomic<const Layout*> current_ = layout_.get();
};

}  // namespace colonnade
