#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "engine/engine.h"
#include "table/catalog/fair_shared_mutex.h"
#include "table/catalog/layout.h"
#include "table/catalog/signal.h"

namespace colonnade {

// Returns the space in which a table's rows have their guards (see RowClaim). It is that of the
// oldest group, which a new group does not change.
Space RowSpaceOf(const TableRecord& record);

// What all handles on one table share. Thread-safe.
class TableState {
 public:
  TableState(std::string path, TableRecord record);

  uint32_t id() const { return id_; }
  std::string path() const;
  // Returns the current layout. Throws kTableNotFound once the table is dropped.
  std::shared_ptr<const Layout> layout() const;

  // Returns whether `layout` is still the current one, without taking a lock. The caller keeps
  // `layout` alive, so that no newer one can have its address.
  bool StillHas(const Layout& layout) const { return current_ == &layout; }

  // Returns the claim with which a transaction has these rows to itself, under that record.
  RowClaim ClaimOf(const TableRecord& record, std::span<const std::string_view> rows) const {
    return {id_, home_, rows, RowSpaceOf(record)};
  }
  // Returns the name of the lease with which a peer may change its record.
  std::string lease_name() const { return "table/" + std::to_string(id_); }

  // Each commit holds it shared. The layout changes only while someone holds it exclusively, so no
  // commit lands under a layout that has been replaced.
  FairSharedMutex fence;
  // Held exclusively through a whole change of schema or build of an index, during which writes may
  // go on. It is taken before `fence`.
  FairSharedMutex maintenance_mutex;

  // Set before a pending erase is committed. Until then reads need not look for any.
  std::atomic<bool> may_have_pending_erases = false;
  // The same for one that only a transaction of this process sees so far.
  std::atomic<bool> may_have_staged_erases = false;
  // Whether writes or a change of schema may have left dead versions since the last sweep.
  std::atomic<bool> changed_since_sweep = true;
  // The latest time by which a reader has told its live cells from expired ones, if it has a TTL.
  std::atomic<Timestamp> read_at = kAutoTimestamp;

  // The next number for a generated key, or 0 until the table has been asked for its last.
  std::atomic<int64_t> next_generated_key = 0;
  // A bit for each lane of the change stream that a commit of this process is using.
  std::atomic<uint32_t> busy_lanes = 0;
  // Is notified when this process may have added to the change stream.
  Signal new_changes;

 private:
  friend class Catalog;

  void SetPath(std::string path);
  void SetLayout(std::shared_ptr<const Layout> layout);

  const uint32_t id_;
  const Space home_;
  // How many commits of this process are under way, and Catalog::now() after the last that has
  // ended.
  std::atomic<int> commits_under_way_ = 0;
  std::atomic<int64_t> last_commit_ = 0;
  // A peer has changed its record, or thawed it, since this process last took it for maintenance.
  std::atomic<bool> changed_elsewhere_ = false;
  mutable std::mutex mutex_;
  std::string path_;
  std::shared_ptr<const Layout> layout_;
  std::atomic<const Layout*> current_ = layout_.get();
};

}  // namespace colonnade
