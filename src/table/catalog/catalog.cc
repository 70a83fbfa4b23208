#include "table/catalog/catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "exec/log.h"
#include "model/path.h"
#include "model/text.h"
#include "table/catalog/storage_plan.h"

namespace colonnade {
namespace {

constexpr size_t kMaxPathBytes = 4096;

[[noreturn]] void Refuse(Code code, std::string_view path, std::string_view problem) {
  throw Error(code, fmt::format("{} {}", Quoted(path), problem));
}

}  // namespace

void Catalog::CreateNamespace(std::string_view path) {
  const std::string name = CanonicalPath(path);
  const ChangeLock change_lock(*this);
  CheckFree(name, Code::kNamespaceExists, Code::kNameInUse);
  const uint32_t id = database_.next_id++;
  CatalogChange change;
  change.PutName(name, {id, /*is_namespace=*/true});
  Commit(change);
  const std::lock_guard lock(entries_mutex_);
  entries_[name] = {id};
}

void Catalog::DropNamespace(std::string_view path) {
  const std::string name = CanonicalPath(path);
  if (name == "/" || std::ranges::count(kFixedNamespaces, name) != 0) {
    Refuse(Code::kInvalidOperation, name, "belongs to the database, and cannot be dropped");
  }
  const ChangeLock change_lock(*this);
  if (const std::vector<NamespaceEntry> children = List(name); !children.empty()) {
    Refuse(Code::kNamespaceNotEmpty, name, "still holds " + Quoted(children.front().name));
  }
  CatalogChange change;
  change.EraseName(name);
  Commit(change);
  const std::lock_guard lock(entries_mutex_);
  entries_.erase(name);
}

bool Catalog::NamespaceExists(std::string_view path) const {
  const std::optional<Entry> entry = Find(CanonicalPath(path));
  return entry && !entry->table;
}

std::vector<NamespaceEntry> Catalog::List(std::string_view path) const {
  const std::string name = CanonicalPath(path);
  if (FindTable(name)) Refuse(Code::kBadNamespace, name, "is a table, not a namespace");
  CheckNamespace(name);
  const std::string prefix = name == "/" ? name : name + "/";
  std::vector<NamespaceEntry> children;
  const std::shared_lock lock(entries_mutex_);
  for (auto entry = entries_.upper_bound(prefix);
       entry != entries_.end() && entry->first.starts_with(prefix); ++entry) {
    if (ParentPath(entry->first) != name) continue;
    children.push_back({std::string(BaseName(entry->first)), !entry->second.table});
  }
  return children;
}

std::shared_ptr<TableState> Catalog::CreateTable(std::string_view path, const Schema& schema) {
  assert(schema.generation != 0);
  CheckTableName(path);
  const std::string name = CanonicalPath(path);
  const ChangeLock change_lock(*this);
  CheckFree(name, Code::kNameInUse, Code::kTableExists);
  TableRecord record = PlanNewTable(database_.next_id++, schema, *this);
  if (record.NeedsSecondFormat()) engine_.RaiseFormat();
  CatalogChange change;
  change.PutName(name, {record.id, /*is_namespace=*/false});
  change.PutTable(record);
  Commit(change);
  auto table = std::make_shared<TableState>(name, std::move(record));
  const std::lock_guard lock(entries_mutex_);
  entries_[name] = {table->id(), table};
  return table;
}

void Catalog::DropTable(std::string_view path) {
  CheckTableName(path);
  const std::string name = CanonicalPath(path);
  const std::shared_ptr<TableState> table = GetTable(name);
  const FairSharedMutex::Exclusive fenced(table->fence);
  const ChangeLock change_lock(*this);
  if (FindTable(name) != table) {
    Refuse(Code::kTableNotFound, name, "has just been dropped or moved");
  }
  if (table->layout()->record().schema.deletion_protection)
    Refuse(Code::kInvalidOperation, name, "has DELETION_PROTECTION: turn that off first");
  const std::vector<Space> spaces = table->layout()->record().Spaces();
  CatalogChange change;
  change.EraseName(name);
  change.EraseTable(table->id());
  for (const Space& space : spaces) change.PutLooseSpace(space);
  DatabaseRecord next = database_;
  next.frozen_tables.erase(table->id());
  next.erasing_tables.erase(table->id());
  Commit(change, next);
  {
    const std::lock_guard lock(entries_mutex_);
    entries_.erase(name);
    table->SetLayout(nullptr);
  }
  DropLoose(spaces);
}

void Catalog::RenameTable(std::string_view path, std::string_view new_path) {
  CheckTableName(path);
  CheckTableName(new_path);
  const std::string name = CanonicalPath(path);
  const std::string new_name = CanonicalPath(new_path);
  const ChangeLock change_lock(*this);
  const std::shared_ptr<TableState> table = GetTable(name);
  CheckFree(new_name, Code::kNameInUse, Code::kNameInUse);
  CatalogChange change;
  change.EraseName(name);
  change.PutName(new_name, {table->id(), /*is_namespace=*/false});
  Commit(change);
  const std::lock_guard lock(entries_mutex_);
  entries_.erase(name);
  entries_[new_name] = {table->id(), table};
  table->SetPath(new_name);
}

std::shared_ptr<TableState> Catalog::FindTable(std::string_view path) const {
  return Find(CanonicalPath(path)).value_or(Entry{}).table;
}

std::shared_ptr<TableState> Catalog::GetTable(std::string_view path) const {
  std::shared_ptr<TableState> table = FindTable(path);
  if (!table) Refuse(Code::kTableNotFound, CanonicalPath(path), "is not a table");
  return table;
}

std::vector<std::shared_ptr<TableState>> Catalog::Tables() const {
  std::vector<std::shared_ptr<TableState>> tables;
  const std::shared_lock lock(entries_mutex_);
  for (const auto& [path, entry] : entries_) {
    if (entry.table) tables.push_back(entry.table);
  }
  return tables;
}

std::string Catalog::PathId(const TableState& table) const {
  const std::shared_lock lock(entries_mutex_);
  std::string ids = std::to_string(table.layout()->record().id);
  const std::string path = table.path();
  for (auto parent = ParentPath(path); parent != "/"; parent = ParentPath(parent)) {
    ids = fmt::format("{}/{}", entries_.find(parent)->second.id, ids);
  }
  return ids;
}

Space Catalog::NewSpace(const SpaceOptions& options) {
  const ChangeLock change_lock(*this);
  const Space space{database_.next_space_id++, options};
  if (peers_ != nullptr) Commit({});  // So that no peer takes the same id.
  engine_.CreateSpace(space);
  return space;
}

void Catalog::Reserve(std::span<const Space> spaces) {
  CatalogChange change;
  for (const Space& space : spaces) change.PutLooseSpace(space);
  const ChangeLock change_lock(*this);
  Commit(change);
}

void Catalog::Discard(std::span<const Space> spaces) {
  const ChangeLock change_lock(*this);
  DropLoose(spaces);
}

void Catalog::Install(TableState& table, TableRecord record, Rider rider) {
  assert(table.maintenance_mutex.IsHeldExclusively() && table.fence.IsHeldExclusively());
  const ChangeLock change_lock(*this);
  CheckNotTakenOver(table);
  if (record.NeedsSecondFormat()) engine_.RaiseFormat();
  const std::shared_ptr<const Layout> before = table.layout();
  const std::vector<Space> given_up = SpacesOnlyIn(before->record(), record);
  CatalogChange change;
  change.PutTable(record);
  change.Carry(std::move(rider));
  for (const Space& space : SpacesOnlyIn(record, before->record())) change.EraseLooseSpace(space);
  for (const Space& space : given_up) change.PutLooseSpace(space);
  DatabaseRecord next = database_;
  next.frozen_tables.erase(table.id());
  Commit(change, next);
  table.SetLayout(std::make_shared<Layout>(std::move(record)));
  table.changed_since_sweep = true;
  table.new_changes.Notify();
  DropLoose(given_up);
}

void Catalog::SetReadOnly(bool read_only) {
  const ChangeLock change_lock(*this);
  DatabaseRecord next = database_;
  next.read_only = read_only;
  Commit({}, next);
}

std::optional<Catalog::Entry> Catalog::Find(std::string_view path) const {
  assert(path.starts_with('/'));
  const std::shared_lock lock(entries_mutex_);
  const auto found = entries_.find(path);
  return found == entries_.end() ? std::nullopt : std::optional(found->second);
}

void Catalog::CheckNamespace(std::string_view path) const {
  const std::optional<Entry> entry = Find(path);
  if (!entry || entry->table) Refuse(Code::kNamespaceNotFound, path, "is not a namespace");
}

void Catalog::CheckFree(std::string_view path, Code if_namespace, Code if_table) const {
  if (path.size() > kMaxPathBytes) {
    Refuse(Code::kLimitExceeded, path, fmt::format("is longer than {} bytes", kMaxPathBytes));
  }
  CheckNamespace(ParentPath(path));
  const std::optional<Entry> entry = Find(path);
  if (!entry) return;
  if (entry->table) Refuse(if_table, path, "is already a table");
  Refuse(if_namespace, path, "is already a namespace");
}

void Catalog::DropLoose(std::span<const Space> spaces) {
  assert(is_changing_);
  if (spaces.empty()) return;
  try {
    CatalogChange change;
    for (const Space& space : spaces) {
      engine_.DropSpace(space);
      change.EraseLooseSpace(space);
    }
    Commit(change);
  } catch (const Error& error) {
    // The change that let go of them stands, and a database on a full disk must still open.
    if (error.code() == Code::kReadOnly) return;
    if (error.code() != Code::kIoError) throw;
    LogWarning(fmt::format("the next start frees what was dropped: {}", error.detail()));
  }
}

}  // namespace colonnade
