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
// changes take turns through a lease. A change of a table's record first *freezes* the table and
// fences the engine, and every commit checks that it has the stored revision of the catalog. So no
// commit lands under a layout that has been replaced, whichever process makes it.
class Catalog {
 public:
  // Keeps everyone else, here and among the peers, from changing a table's record.
  class Upkeep {
   public:
    Upkeep(Catalog& catalog, TableState& table, const std::stop_token& stop);

   private:
    const Gate::Exclusive alone_;
    std::unique_ptr<Lease> lease_;
  };

  // Loads the catalog or starts one, and drops the spaces that a crash left loose.
  explicit Catalog(Engine& engine);

  void Refresh();
  // The same, as far as a snapshot is ahead. Returns a table's layout as the snapshot has it, or
  // null if it lacks the table.
  std::shared_ptr<const Layout> LayoutAt(const SpaceReader& snapshot, const TableState& table);

  // Engine::Transact(), under the table's current layout. Throws kTableNotFound, and for the writes
  // of users kReadOnly.
  enum class Writes : uint8_t { kOfUsers, kOfUpkeep };
  using Body = absl::FunctionRef<void(Transaction&, const Layout&)>;
  void Transact(TableState& table, std::span<const std::string_view> rows, Durability durability,
                Writes writes, Body body);
  // Such a body calls this if it stores a pending erase. It may then be run again.
  void NotePendingErase(TableState& table);

  void CreateNamespace(std::string_view path);
  void DropNamespace(std::string_view path);
  bool NamespaceExists(std::string_view path) const;
  std::vector<NamespaceEntry> List(std::string_view path) const;

  // REQUIRES: `schema` comes from DefineSchema().
  std::shared_ptr<TableState> CreateTable(std::string_view path, const Schema& schema);
  void DropTable(std::string_view path);
  void RenameTable(std::string_view path, std::string_view new_path);
  std::shared_ptr<TableState> FindTable(std::string_view path) const;  // Null if there is none.
  std::shared_ptr<TableState> GetTable(std::string_view path) const;
  std::vector<std::shared_ptr<TableState>> Tables() const;
  // As Table::Id().
  std::string PathId(const TableState& table) const;

  // Returns an empty space, for a record that will be installed.
  Space NewSpace(const SpaceOptions& options = {});
  // Spaces that are filled before their record is installed must be reserved first, so that a
  // crash does not leak them, and discarded if it never is.
  void Reserve(std::span<const Space> spaces);
  void Discard(std::span<const Space> spaces);
  // The first stops the peers' writes of a table. The second replaces its record, lets them go on,
  // and drops the spaces that only the old one had. If that never comes, a writer thaws the table
  // once its upkeep is free. REQUIRES: the caller has the table's upkeep, and its fence alone.
  void Freeze(TableState& table);
  void Install(TableState& table, TableRecord record);

  void SetReadOnly(bool read_only);

 private:
  static constexpr std::string_view kFixedNamespaces[] = {"/sys", "/tmp"};

  // Has the catalog to itself, and up to date. It may be nested.
  class Changing {
   public:
    explicit Changing(Catalog& catalog);
    ~Changing();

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

  // These take canonical paths.
  std::optional<Entry> Find(std::string_view path) const;
  void CheckNamespace(std::string_view path) const;
  // The codes are for a name that a namespace or a table has.
  void CheckFree(std::string_view path, Code if_namespace, Code if_table) const;

  std::shared_ptr<const DatabaseRecord> published() const;
  void CatchUp(const SpaceReader& snapshot, uint64_t revision);
  void Thaw(TableState& table);
  void CheckUpkeep(const TableState& table) const;

  // These require `change_mutex_`.
  std::vector<Space> Load(const SpaceReader& snapshot);
  void Publish();
  void Commit(const CatalogChange& change);
  void Commit(const CatalogChange& change, DatabaseRecord next);
  void DropLoose(std::span<const Space> spaces);

  Engine& engine_;
  Peers* const peers_;
  std::recursive_mutex
      change_mutex_;  // Held through a whole change. It is taken after a table's fence.
  bool is_changing_ = false;
  DatabaseRecord database_;  // As stored, but for ids that have been handed out since.
  mutable std::shared_mutex entries_mutex_;
  // The tables' layouts are at least as new as this, and unless a change is under way no newer.
  std::shared_ptr<const DatabaseRecord> published_;
  std::map<std::string, Entry, std::less<>> entries_;  // By path.
};

}  // namespace colonnade
