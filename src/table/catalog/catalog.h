#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/database.h"
#include "engine/engine.h"
#include "table/catalog/catalog_store.h"
#include "table/catalog/table_state.h"

namespace colonnade {

// The tree of names, the tables' records, and the spaces that belong to them. A change is durable
// before it is visible, and lookups never wait for the disk. Paths may be spelled in any way, and
// errors are those of Database. Thread-safe.
//
// With peers, this is a copy of what is stored. Lookups see their changes after Refresh(), and
// changes take turns through a lease. Each change fences the engine, and no process acts on a
// revision before that has ended every commit under an earlier one. A change of a table's record
// first *freezes* the table. So no commit lands under a layout that has been replaced, whichever
// process makes it.
class Catalog {
 public:
  // Keeps everyone else, here and among the peers, from changing a table's record. It holds the
  // table's `maintenance_mutex` and, with peers, a lease. The wait for them throws kCancelled if it
  // is stopped.
  class MaintenanceLock {
   public:
    MaintenanceLock(Catalog& catalog, TableState& table, const std::stop_token& stop);

   private:
    const FairSharedMutex::Exclusive local_lock_;
    std::unique_ptr<Lease> lease_;
  };

  // Loads the catalog or starts one, and drops the spaces that a crash left loose.
  explicit Catalog(Engine& engine);

  // Loads the changes that peers have made. Without peers it does nothing.
  void Refresh();
  // Returns the layout that a table has in a snapshot, or null if the snapshot lacks the table. If
  // the snapshot has a newer catalog than this copy, that is loaded first.
  std::shared_ptr<const Layout> LayoutAt(const SpaceReader& snapshot, const TableState& table);

  // Whose writes a transaction holds. A read-only database refuses only those of users.
  enum class Writes : uint8_t { kOfUsers, kOfMaintenance };
  using Body = absl::FunctionRef<void(EngineTransaction&, const Layout&)>;
  // Runs Engine::Transact() under the table's current layout, which stays until the commit. It
  // waits while the table is frozen. Throws kTableNotFound or kReadOnly.
  void Transact(TableState& table, std::span<const std::string_view> rows, Durability durability,
                Writes writes, Body body);

  // One table's part in a commit.
  struct Part {
    TableState* table = nullptr;
    std::span<const std::string_view> rows = {};
    // Nothing else may write any row of the table meanwhile, in any process.
    bool excludes_writers = false;
  };
  using PartBody = absl::FunctionRef<void(size_t place, EngineTransaction&, const Layout&)>;
  // Does the same for several tables at once. Each attempt calls `body` for each part in turn.
  // REQUIRES: the ids of the tables ascend.
  void Transact(std::span<const Part> parts, Durability durability, Writes writes, PartBody body);
  // A logical time, which advances whenever Transact() has ended.
  using Moment = int64_t;
  Moment now() const { return now_; }
  // Returns true only if all snapshots since that moment agree on the table's cells. With peers it
  // cannot know, and returns false. A body of Transact() says that one commit under way is its own.
  bool IsUnchangedSince(const TableState& table, Moment moment, int own_commits = 0) const {
    return peers_ == nullptr && table.commits_under_way_ == own_commits &&
           table.last_commit_ <= moment;
  }
  // Returns a number that has grown by the time that a change of the catalog returns. It takes no
  // lock.
  uint64_t revision() const { return revision_; }

  // Tells readers that the table may have pending erases. A body of Transact() calls this if it
  // stores one. With peers, the first call ends the transaction, which runs again once they have
  // been told.
  void NotePendingErase(TableState& table);

  // The calls on namespaces and tables implement those of Database that have their names.
  void CreateNamespace(std::string_view path);
  void DropNamespace(std::string_view path);
  bool NamespaceExists(std::string_view path) const;
  std::vector<NamespaceEntry> List(std::string_view path) const;

  // REQUIRES: `schema` comes from DefineSchema().
  std::shared_ptr<TableState> CreateTable(std::string_view path, const Schema& schema);
  void DropTable(std::string_view path);
  void RenameTable(std::string_view path, std::string_view new_path);
  // Returns the table at a path, or null if there is none.
  std::shared_ptr<TableState> FindTable(std::string_view path) const;
  // Returns the table at a path. Throws kTableNotFound.
  std::shared_ptr<TableState> GetTable(std::string_view path) const;
  // Returns every table, in the order of their paths.
  std::vector<std::shared_ptr<TableState>> Tables() const;
  // Implements Table::Id(): the ids of the table's namespaces and its own, joined by slashes.
  std::string PathId(const TableState& table) const;

  // Returns an empty space, for a record that will be installed.
  Space NewSpace(const SpaceOptions& options = {});
  // Records new spaces as loose, so that the next start drops them if a crash comes before their
  // record is installed. Call it before they are filled.
  void Reserve(std::span<const Space> spaces);
  // Drops reserved spaces whose record will not be installed.
  void Discard(std::span<const Space> spaces);
  // Stops the peers' writes of a table until Install(). If that never comes, a writer thaws the
  // table once its maintenance lease is free.
  // REQUIRES: the caller has a MaintenanceLock on the table, and holds its fence exclusively.
  void Freeze(TableState& table);
  // Replaces a table's record, thaws the table, and drops the spaces that only the old record had.
  // REQUIRES: the caller has a MaintenanceLock on the table, and holds its fence exclusively.
  void Install(TableState& table, TableRecord record, Rider rider = {});

  void SetReadOnly(bool read_only);

 private:
  static constexpr std::string_view kFixedNamespaces[] = {"/sys", "/tmp"};

  // Gives its holder the catalog alone, here and among the peers, and brings it up to date first.
  // It may be nested. The outermost one publishes the changes when it ends.
  class ChangeLock {
   public:
    explicit ChangeLock(Catalog& catalog);
    ~ChangeLock();

   private:
    Catalog& catalog_;
    const std::lock_guard<std::recursive_mutex> lock_;
    const bool is_outermost_;
    std::unique_ptr<Lease> lease_;
  };

  struct Entry {
    uint32_t id = 0;
    std::shared_ptr<TableState> table = {};  // Null for a namespace.
  };

  class FrozenTables;

  // Makes one attempt at Transact(), and returns null, or else a table that a peer has frozen.
  TableState* TryToTransact(std::span<const Part> parts, bool are_frozen, Durability durability,
                            Writes writes, PartBody body);
  // Returns what a path names, if anything. REQUIRES: the path is canonical.
  std::optional<Entry> Find(std::string_view path) const;
  // Throws kNamespaceNotFound unless the canonical path names a namespace.
  void CheckNamespace(std::string_view path) const;
  // Throws unless something new can be given the canonical path: `if_namespace` if a namespace has
  // it, and `if_table` if a table has.
  void CheckFree(std::string_view path, Code if_namespace, Code if_table) const;

  std::shared_ptr<const DatabaseRecord> published() const;
  // Loads what is stored, even a revision that nobody has fenced yet. REQUIRES: there are peers.
  void LoadLatest();
  // Loads the catalog from a snapshot that holds `revision`, unless this copy is as new.
  void CatchUp(const SpaceReader& snapshot, uint64_t revision);
  // Unfreezes a table that a peer has left frozen. REQUIRES: the caller has its maintenance lease.
  void Thaw(TableState& table);
  // Throws kUnavailable if a peer has changed or thawed the table since the caller took its
  // MaintenanceLock, which means that the lease was lost.
  void CheckNotTakenOver(const TableState& table) const;

  // Replaces this copy with the snapshot's catalog, and returns the loose spaces.
  // REQUIRES: the caller holds `change_mutex_`.
  std::vector<Space> Load(const SpaceReader& snapshot);
  // Shows `database_` to commits and snapshots. REQUIRES: the caller holds `change_mutex_`.
  void Publish();
  // Stores a change under the next revision. REQUIRES: the caller has a ChangeLock.
  void Commit(const CatalogChange& change);
  // Stores a change together with a new database record. REQUIRES: the caller has a ChangeLock.
  void Commit(const CatalogChange& change, DatabaseRecord next);
  // Drops loose spaces, and forgets them. REQUIRES: the caller has a ChangeLock.
  void DropLoose(std::span<const Space> spaces);

  Engine& engine_;
  Peers* const peers_;
  std::atomic<Moment> now_ = 0;
  std::atomic<uint64_t> revision_ = 0;  // That of `published_`.
  // Held through a whole change. It is taken after a table's fence.
  std::recursive_mutex change_mutex_;
  bool is_changing_ = false;
  DatabaseRecord database_;  // As stored, but for ids that have been handed out since.
  mutable std::shared_mutex entries_mutex_;
  // The tables' layouts are at least as new as this, and unless a change is under way no newer.
  std::shared_ptr<const DatabaseRecord> published_;
  std::map<std::string, Entry, std::less<>> entries_;  // By path.
};

}  // namespace colonnade
