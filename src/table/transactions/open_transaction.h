// A transaction is optimistic. It works on a snapshot, and keeps three things:
//
//   - its mutations, which are what it commits. They then go the way of any other write, so they
//     get their timestamps, counter totals, index entries and change records at that moment;
//   - an overlay, to which the same code has applied them already, so that it can read them;
//   - a read set.
//
// The commit claims the rows that were written and those that were read, and keeps all other
// writers out of a table of which a range was read. It then compares what was read with what is
// stored. If nothing differs, the transaction might as well have run at that moment, which makes it
// serializable. Other writers do nothing for this, so it holds against all of them.

#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "colonnade/table.h"
#include "table/local_snapshot.h"
#include "table/transactions/overlay.h"
#include "table/transactions/read_set.h"
#include "table/write/commit_driver.h"
#include "table/write/mutation.h"

namespace colonnade {

// What a Transaction and its tables share. Its calls throw as Transaction describes. Thread-safe.
class OpenTransaction {
 public:
  using TablePtr = std::shared_ptr<TableState>;

  explicit OpenTransaction(std::shared_ptr<Core> core);

  // Returns the snapshot with the writes so far. From now on it notes what is read of the table,
  // unless that is null.
  std::shared_ptr<const Snapshot> SnapshotOf(const TablePtr& table);

  // Implements Table::Write().
  void Write(const TablePtr& table, std::span<const CellView> cells);
  // Implements Table::CheckAndMutate().
  bool CheckAndMutate(const TablePtr& table, std::string_view row,
                      const std::vector<Expectation>& expected, std::span<const CellView> cells);
  // Adds the mutations that `compute` returns, which reads through the view.
  void ReadAndWrite(
      const TablePtr& table,
      absl::FunctionRef<std::span<const Mutation>(const TableView&, Claims&)> compute);

  // Moves to a new snapshot, so that it sees a change of schema that was made through it. If what
  // it has read has changed, it stays where it is.
  void FollowCatalog();
  // Drops the reads and writes of a table that has been dropped through it.
  void Forget(const TableState& table);

  void Commit();
  void Rollback();
  bool has_ended() const { return has_ended_; }

 private:
  // A table that it has used.
  struct Used {
    TablePtr table;
    std::shared_ptr<const Layout> layout;  // In the snapshot.
    std::vector<Mutation> mutations = {};
    bool has_new_rows = false;
  };
  // A snapshot, with the writes on top.
  struct Base {
    explicit Base(Core& core);

    Catalog::Moment moment;
    uint64_t last_layout;
    std::shared_ptr<Overlay> overlay;
    Timestamp now;
  };

  // Takes the mutex, and throws unless the transaction can go on.
  std::unique_lock<std::mutex> Enter();
  // Drops all that it holds. REQUIRES, as do the calls below: the mutex is held.
  void Release();
  void CheckAge();
  // Drops all, and throws kLimitExceeded now and from every later call.
  [[noreturn]] void Fail(std::string_view limit);

  std::shared_ptr<const LocalSnapshot> NewSnapshot(const Base& base) const;
  const std::shared_ptr<const LocalSnapshot>& snapshot();
  std::shared_ptr<const Layout> LayoutIn(const std::shared_ptr<const LocalSnapshot>& snapshot,
                                         const TableState& table) const;
  Used& Use(const TablePtr& table);

  // Has `apply` write to the overlay of `base`.
  void Stage(const Base& base, Used& used, absl::FunctionRef<void(Attempt&)> apply);
  // Keeps copies of mutations that have been staged.
  void Keep(Used& used, std::span<const Mutation> mutations);
  // Throws kConflict unless the reads of a table would find the same in the attempt.
  void Validate(const Used& used, const TableReads& reads, const Attempt& attempt) const;

  const std::shared_ptr<Core> core_;
  const Timestamp start_;
  const std::shared_ptr<ReadSet> reads_;
  std::atomic<bool> has_ended_ = false;

  std::mutex mutex_;
  std::optional<Error> failure_;
  std::optional<Base> base_;
  std::shared_ptr<const LocalSnapshot> snapshot_;  // Null until one is needed after a write.
  std::map<uint32_t, Used> tables_;
  Timestamp next_timestamp_ = 0;
  Arena arena_;  // Holds the bytes of the mutations.
  size_t mutations_ = 0;
  size_t bytes_ = 0;  // Its part of Core::transaction_bytes.
};

}  // namespace colonnade
