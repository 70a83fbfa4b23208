#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "colonnade/backup.h"
#include "colonnade/cell.h"
#include "engine/cursor.h"
#include "engine/peers.h"

namespace colonnade {

// The latest version of all that is stored, by an engine and by the layers above (docs/format.md).
inline constexpr int kFormatVersion = 2;
// A store keeps this version until it holds something that the first release would misread.
inline constexpr int kFirstFormatVersion = 1;

// The key in kCatalogSpace that every change of the catalog writes.
inline constexpr std::string_view kCatalogHead("database\0", 9);

// Takes entries for the spaces.
class SpaceWriter {
 public:
  virtual ~SpaceWriter() = default;

  // Stages a put, whose value is `head` followed by `tail`. The key and `head` are copied; `tail`
  // need not be, and in a transaction must last until Transact() returns.
  virtual void Put(const Space& space, std::string_view key, std::string_view head,
                   std::string_view tail = {}) = 0;
};

// What the body of Engine::Transact() works with. Its reads see every earlier commit of its rows,
// and none of its own writes. Of several writes of one key the last counts.
class EngineTransaction : public SpaceReader, public SpaceWriter {
 public:
  // Stages the removal of a key, which need not exist.
  virtual void Erase(const Space& space, std::string_view key) = 0;
  // Erases the stored keys of a range. REQUIRES: the transaction has not yet put a key in it.
  virtual void EraseRange(const Space& space, const KeyRange& range) = 0;
  // Returns the size of the writes that are staged so far.
  virtual size_t staged_bytes() const = 0;

  // Makes the calls below refer to the rows of the claim at that place. At first that is 0.
  virtual void SelectClaim(size_t place) = 0;

  // Returns a number above all that committed transactions have drawn for any of the rows.
  virtual int64_t DrawSequenceNumber() = 0;
  // Returns the first of `count` consecutive timestamps. They are not below the clock, and are
  // above all that were drawn before for any of the rows, unless clock_is_behind() then says so.
  virtual Timestamp DrawTimestamps(size_t count) = 0;
  // Whether the clock has been set back, so that a row may hold timestamps which were drawn earlier
  // and yet are above those that DrawTimestamps() has just returned.
  virtual bool clock_is_behind() const { return false; }
  // Returns the first of `count` consecutive timestamps that are above all that were drawn before,
  // whatever the clock says. It is for a row that holds later ones while clock_is_behind().
  virtual Timestamp DrawHighestTimestamps(size_t count) { return DrawTimestamps(count); }
  // Returns a bound that no timestamp in the row is above, as of the start of the transaction.
  // REQUIRES: the transaction has claimed the row.
  virtual Timestamp TimestampBound(std::string_view row) const = 0;
  // Must be told of each timestamp that is stored and was not drawn, to keep TimestampBound() true.
  // REQUIRES: the transaction has claimed the row.
  virtual void NoteTimestamp(std::string_view row, Timestamp timestamp) = 0;

  // The calls below matter only to an engine that keeps guards (see RowClaim).

  // Tells of a timestamp in the row that another transaction has drawn, so that later ones are
  // drawn above it. REQUIRES: the transaction has claimed the row.
  virtual void NoteRevision(std::string_view /*row*/, Timestamp /*revision*/) {}
  // Tells that the transaction leaves the row no key outside the claim's `home`. If it has none
  // there either, its guard goes. REQUIRES: the transaction has claimed the row.
  virtual void ForgetRow(std::string_view /*row*/) {}
  // Returns a revision of the catalog such that no Peers::Fence() of a later one returns before the
  // transaction has ended.
  virtual uint64_t catalog_revision() const { return 0; }
};

// What a claim's row starts with if it only names something that commits take turns at, such as a
// unique value. A real row may start so too, which merely costs time.
inline constexpr std::string_view kNamePrefix = "\xffname ";

// The rows that a transaction is isolated on.
//
// An engine with peers isolates them by storing a *guard* for each, which also holds the row's
// bounds on timestamps. A row's guard lies in `row_space`, under the key part(row) 00, where it
// shares a shard with the row. The layers above see only the value of that key, and must not erase
// it by a range. They give every stored row a guard before a space becomes a table's `row_space`.
struct RowClaim {
  uint32_t table = 0;
  // A space that the table has for life. It has the guards of names, and without a `row_space` all.
  Space home = kCatalogSpace;
  std::span<const std::string_view> rows = {};
  std::optional<Space> row_space = {};
};

// Some keys of one row, for Engine::ReadRow().
struct RowRequest {
  uint64_t catalog_revision = 0;  // That which the spaces come from.
  Space row_space = {};           // As in RowClaim.
  std::string_view row = {};
  std::vector<std::pair<Space, KeyRange>> keys = {};
};

// When a commit must reach the disk.
enum class Durability : uint8_t {
  kDurable,   // The commit survives a crash once Transact() has returned.
  kDeferred,  // A crash may undo the commit, as a whole, until the next durable one or Sync().
};

// The rows of a space from `first_row` up to the next shard's, and where they are kept. Without a
// server they are kept by this process.
struct Shard {
  std::string first_row = {};
  std::string server = {};
  std::string host = {};
};

// The sizes that the layers above keep their transactions within.
struct EngineLimits {
  // A transaction should stop taking on rows at this size.
  size_t commit_bytes = 0;
  // The most rows that a transaction should claim.
  size_t commit_rows = SIZE_MAX;
  // How many transactions of one load should be under way at once.
  size_t commits_in_flight = 1;
  // The most keys that a transaction should erase by ranges.
  size_t erased_keys = 256 << 10;
  // The most that CellView::bytes() may be.
  size_t cell_bytes = SIZE_MAX;
  // The most rows that a change may have if it cannot be split between transactions.
  size_t atomic_rows = SIZE_MAX;
  // How long a user's transaction may keep its snapshot.
  std::chrono::minutes transaction_age{10};
};

// What an engine holds at one moment, and how it is doing.
struct EngineUsage {
  int64_t snapshots = 0;  // Those that are open.
  int64_t memory_bytes = 0;
  int64_t disk_bytes = 0;
  std::string fault = {};    // Why writes fail, or empty if they do not.
  std::string warning = {};  // What needs attention before it becomes a fault, or empty.
};

// An ordered, transactional key-value store. It knows nothing of cells: versions, expiry, deletes
// and indexes are written once, above it. It must outlive its snapshots. Thread-safe.
class Engine {
 public:
  virtual ~Engine() = default;

  // Makes a space ready for reads and writes. It may be repeated.
  virtual void CreateSpace(const Space& space) = 0;
  // Removes a space with its entries. It may be repeated. Open snapshots go on seeing the space, or
  // fail. Nothing else may read it.
  virtual void DropSpace(const Space& space) = 0;

  // Marks what is stored as being of kFormatVersion, durably, so that older releases refuse it. The
  // layers above call it before they first store what those would misread.
  virtual void RaiseFormat() = 0;

  // Returns an id above that of every space with data, also of one that a salvage has made the
  // catalog forget.
  virtual uint32_t FirstUnusedSpaceId() const { return kFirstFreeSpaceId; }
  // Whether a salvage may have lost the last commits in some spaces and kept them in others. It
  // stays true until ForgetLostCommits(), across restarts.
  virtual bool HasLostCommits() const { return false; }
  // Records that the layers above have made the tables consistent again after a salvage.
  virtual void ForgetLostCommits() {}

  // Whether rows that an earlier format has stored may lack their guards. Nothing else may be
  // written until they have them.
  virtual bool LacksGuards() { return false; }
  // Records that the layers above have given every row its guard.
  virtual void NoteGuardsAreWhole() {}

  // Returns all spaces as they are now, with every acknowledged commit.
  virtual std::unique_ptr<SpaceReader> TakeSnapshot() = 0;
  // Returns a reader that sees the spaces as they are at each call, which is cheaper than a
  // snapshot for one key. It is null if there are peers.
  virtual const SpaceReader* latest() const = 0;
  // Reads some keys of a row as a snapshot would, from the row's own shard. Returns a reader that
  // has only those, and only forwards. It is null if a snapshot has to be taken after all, as for a
  // large row or an outdated revision of the catalog.
  virtual std::unique_ptr<SpaceReader> ReadRow(const RowRequest& /*request*/) { return nullptr; }

  // Runs `body` while no other transaction has any of the rows, then commits its writes
  // atomically across spaces. If `body` throws, nothing is written. An engine may run it again
  // after a conflict, so it must start afresh each time. REQUIRES: the claims' tables ascend.
  virtual void TransactAcross(std::span<const RowClaim> claims, Durability durability,
                              absl::FunctionRef<void(EngineTransaction&)> body) = 0;
  // Does so for the rows of one table.
  void Transact(const RowClaim& claim, Durability durability,
                absl::FunctionRef<void(EngineTransaction&)> body) {
    TransactAcross({&claim, 1}, durability, body);
  }
  // Returns about the timestamp that a transaction would draw now, without a round trip.
  virtual Timestamp EstimateTimestamp() = 0;
  // Makes the deferred commits durable.
  virtual void Sync() = 0;

  // Moves what a space has in memory to its files.
  virtual void Flush(const Space& space) = 0;
  // Frees what the space's erased and overwritten entries take. Throws kCancelled when stopped.
  virtual void Compact(const Space& space, std::stop_token stop) = 0;

  // Adds a backup of all spaces at one moment to a directory, as Database::Backup() describes.
  virtual BackupInfo Backup(const std::string& directory, const BackupOptions& options) = 0;
  // Reads every file against its checksums, as Database::VerifyFiles() describes.
  virtual FileReport VerifyFiles(std::stop_token stop) = 0;

  // Returns where the rows of a space are kept: at least one shard, in order. The first has an
  // empty `first_row`.
  virtual std::vector<Shard> Shards(const Space& space) = 0;
  // Divides a space that is still nearly empty among the servers, so that each gets an equal part
  // of the sample of keys. It is a hint, which never fails.
  virtual void Spread(const Space& /*space*/, std::span<const std::string> /*sample*/) {}
  // Returns where this process may keep files that need not outlast it.
  virtual std::string scratch_directory() const = 0;
  // Returns what tells the data from the same data as it was before a restore.
  virtual std::string incarnation() const { return {}; }
  // Returns the limits of a transaction, which never change.
  virtual EngineLimits limits() const = 0;
  // Measures what the engine holds now.
  virtual EngineUsage Usage() = 0;
  // Returns the processes that share the data, or null if no other can have it open.
  virtual Peers* peers() = 0;
};

}  // namespace colonnade
