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
class Catalog {
 public:
  // Loads the catalog or starts one, and drops the spaces that a crash left loose.
  explicit Catalog(Engine& engine);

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
  // Replaces a table's record, and drops the spaces that only the old one had.
  // REQUIRES: the caller has the table's fence alone.
  void Install(TableState& table, TableRecord record);

  bool read_only() const { return read_only_; }
  void SetReadOnly(bool read_only);

 private:
  struct Entry {
    uint32_t id = 0;
    std::shared_ptr<TableState> table = {};  // Null for a namespace.
  };

  // These take canonical paths.
  std::optional<Entry> Find(std::string_view path) const;
  void CheckNamespace(std::string_view path) const;
  // The codes are for a name that a namespace or a table has.
  void CheckFree(std::string_view path, Code if_namespace, Code if_table) const;

  // These require `change_mutex_`.
  void Commit(const CatalogChange& change);
  void DropLoose(std::span<const Space> spaces);

  Engine& engine_;
  std::mutex change_mutex_;  // Held through a whole change. It is taken after a table's fence.
  uint32_t next_id_ = 0;
  std::atomic<uint32_t> next_space_id_;
  std::atomic<bool> read_only_;
  mutable std::shared_mutex entries_mutex_;
  std::map<std::string, Entry, std::less<>> entries_;  // By path.
};

}  // namespace colonnade
