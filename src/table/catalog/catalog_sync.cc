// How a Catalog keeps in step with what is stored.

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "model/text.h"
#include "table/catalog/catalog.h"
#include "table/cells/pending_erases.h"

namespace colonnade {

Catalog::ChangeLock::ChangeLock(Catalog& catalog)
    : catalog_(catalog), lock_(catalog.change_mutex_), is_outermost_(!catalog.is_changing_) {
  if (is_outermost_ && catalog.peers_ != nullptr) {
    lease_ = AwaitLease(*catalog.peers_, "catalog");
    catalog.LoadLatest();
  }
  catalog.is_changing_ = true;
}

Catalog::ChangeLock::~ChangeLock() {
  if (!is_outermost_) return;
  catalog_.is_changing_ = false;
  catalog_.Publish();
}

Catalog::MaintenanceLock::MaintenanceLock(Catalog& catalog, TableState& table,
                                          const std::stop_token& stop)
    : local_lock_(table.maintenance_mutex, stop) {
  if (catalog.peers_ == nullptr) return;
  lease_ = AwaitLease(*catalog.peers_, table.lease_name(), stop);
  catalog.Thaw(table);
  table.changed_elsewhere_ = false;
}

Catalog::Catalog(Engine& engine) : engine_(engine), peers_(engine.peers()) {
  entries_["/"] = {};
  const std::lock_guard lock(change_mutex_);
  const bool has_loose_spaces = !Load(*engine.TakeSnapshot()).empty();
  database_.next_space_id = std::max(database_.next_space_id, engine.FirstUnusedSpaceId());
  if (database_.revision != 0 && !has_loose_spaces) return;

  const ChangeLock change_lock(*this);
  if (database_.revision == 0) {
    CatalogChange change;
    for (const std::string_view path : kFixedNamespaces) {
      change.PutName(path, {database_.next_id, /*is_namespace=*/true});
      entries_.emplace(path, Entry{database_.next_id++});
    }
    Commit(change);
  }
  // A peer may be filling one.
  if (peers_ != nullptr && peers_->List().size() > 1) return;
  const std::vector<Space> loose_spaces = ReadCatalog(*engine.TakeSnapshot()).loose_spaces;
  DropLoose(loose_spaces);
}

std::vector<Space> Catalog::Load(const SpaceReader& snapshot) {
  StoredCatalog stored = ReadCatalog(snapshot);
  const DatabaseRecord database = stored.database.value_or(DatabaseRecord());
  // Whoever has stored this revision may have died before it was in force.
  if (peers_ != nullptr && database.revision != 0) peers_->Fence(database.revision);
  std::map<uint32_t, TableRecord> records = ReadTableRecords(snapshot);
  std::map<uint32_t, std::shared_ptr<TableState>> known;
  for (const std::shared_ptr<TableState>& table : Tables()) known[table->id()] = table;

  std::unique_lock lock(entries_mutex_);
  entries_ = {{"/", {}}};
  for (const auto& [path, name] : stored.names) {
    entries_[path].id = name.id;
    if (name.is_namespace) continue;
    if (!records.contains(name.id)) {
      throw Error(Code::kCorruption, Quoted(path) + " has no record in the catalog");
    }
    std::shared_ptr<TableState>& table = entries_[path].table =
        std::exchange(known[name.id], nullptr);
    if (!table) table = std::make_shared<TableState>(path, records[name.id]);
    table->SetPath(path);
    const bool is_altered =
        EncodeRecord(records[name.id]) != EncodeRecord(table->layout()->record());
    if (is_altered) table->SetLayout(std::make_shared<Layout>(records[name.id]));
    if (is_altered ||
        database.frozen_tables.contains(name.id) != database_.frozen_tables.contains(name.id)) {
      table->changed_elsewhere_ = true;
    }
    if (peers_ != nullptr ? database.erasing_tables.contains(name.id)
                          : !PendingErases(snapshot, *table->layout()).All().empty()) {
      table->may_have_pending_erases = true;
    }
  }
  for (const auto& [id, dropped] : known) {
    if (dropped) dropped->SetLayout(nullptr);
  }
  database_ = database;
  published_ = std::make_shared<const DatabaseRecord>(database_);
  revision_ = database_.revision;
  return std::move(stored.loose_spaces);
}

void Catalog::Publish() {
  const std::lock_guard lock(entries_mutex_);
  published_ = std::make_shared<const DatabaseRecord>(database_);
  revision_ = database_.revision;
}

std::shared_ptr<const DatabaseRecord> Catalog::published() const {
  const std::shared_lock lock(entries_mutex_);
  return published_;
}

void Catalog::Commit(const CatalogChange& change) { Commit(change, database_); }

void Catalog::Commit(const CatalogChange& change, DatabaseRecord next) {
  assert(is_changing_);
  ++next.revision;
  if (!change.Commit(engine_, next)) {
    throw Error(Code::kUnavailable,
                "another server has taken over the catalog meanwhile: try again");
  }
  if (peers_ != nullptr) peers_->Fence(next.revision);
  database_ = std::move(next);
}

void Catalog::Refresh() {
  if (peers_ != nullptr && peers_->FencedRevision() > revision_) LoadLatest();
}

void Catalog::LoadLatest() {
  const std::unique_ptr<SpaceReader> snapshot = engine_.TakeSnapshot();
  CatchUp(*snapshot, RevisionIn(*snapshot));
}

void Catalog::CatchUp(const SpaceReader& snapshot, uint64_t revision) {
  if (revision <= published()->revision) return;
  const std::lock_guard lock(change_mutex_);
  if (revision > database_.revision) Load(snapshot);
}

std::shared_ptr<const Layout> Catalog::LayoutAt(const SpaceReader& snapshot,
                                                const TableState& table) {
  if (peers_ != nullptr) {
    const uint64_t revision = RevisionIn(snapshot);
    CatchUp(snapshot, revision);
    // While a change is under way the table is frozen, or its layout stays.
    const std::shared_lock lock(entries_mutex_);
    if (revision == published_->revision && !published_->frozen_tables.contains(table.id())) {
      return table.layout();
    }
  }
  std::optional<TableRecord> record = ReadTableRecord(snapshot, table.id());
  if (!record) return nullptr;
  const std::shared_ptr<const Layout> current = table.layout();
  return EncodeRecord(*record) == EncodeRecord(current->record())
             ? current
             : std::make_shared<Layout>(*std::move(record));
}

void Catalog::Freeze(TableState& table) {
  assert(table.maintenance_mutex.IsHeldExclusively() && table.fence.IsHeldExclusively());
  if (peers_ == nullptr) return;
  const ChangeLock change_lock(*this);
  CheckNotTakenOver(table);
  DatabaseRecord next = database_;
  next.frozen_tables.insert(table.id());
  Commit({}, next);
}

void Catalog::Thaw(TableState& table) {
  LoadLatest();
  if (!published()->frozen_tables.contains(table.id())) return;
  const ChangeLock change_lock(*this);
  DatabaseRecord next = database_;
  next.frozen_tables.erase(table.id());
  Commit({}, next);
  table.changed_elsewhere_ = true;  // In case a thread here has lost the lease unawares.
}

void Catalog::CheckNotTakenOver(const TableState& table) const {
  if (!table.changed_elsewhere_) return;
  throw Error(Code::kUnavailable,
              fmt::format("another server has taken over the table {} meanwhile: try again",
                          Quoted(table.path())));
}

}  // namespace colonnade
