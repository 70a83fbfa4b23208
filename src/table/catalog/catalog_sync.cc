// How a Catalog keeps in step with what is stored, and commits keep in step with it.

#include <fmt/core.h>

#include <absl/cleanup/cleanup.h>
#include <algorithm>
#include <cassert>
#include <thread>

#include "model/text.h"
#include "table/catalog/catalog.h"
#include "table/cells/pending_erases.h"
#include "table/expiry_clock.h"
#include "table/packs/unpacking.h"

namespace colonnade {
namespace {

// Ends a transaction that started under an older catalog than the stored one. It is run again.
struct Outdated : Error {
  Outdated() : Error(Code::kUnavailable, "the catalog has changed") {}
};
// Ends a transaction that stores a pending erase before the peers know that its table may have any.
struct FirstPendingErase : Outdated {};

std::string MaintenanceLease(const TableState& table) {
  return fmt::format("table/{}", table.id());
}

uint64_t RevisionIn(const SpaceReader& reader) {
  return ReadDatabaseRecord(reader).value_or(DatabaseRecord()).revision;
}

}  // namespace

Catalog::ChangeLock::ChangeLock(Catalog& catalog)
    : catalog_(catalog), lock_(catalog.change_mutex_), is_outermost_(!catalog.is_changing_) {
  if (is_outermost_ && catalog.peers_ != nullptr) {
    lease_ = AwaitLease(*catalog.peers_, "catalog");
    catalog.Refresh();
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
  lease_ = AwaitLease(*catalog.peers_, MaintenanceLease(table), stop);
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
  database_ = std::move(next);
}

void Catalog::Refresh() {
  if (peers_ == nullptr) return;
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

// Without peers the first attempt is the only one: the shared fence keeps the layout in place. With
// peers, the transaction also reads the catalog's revision, and starts again if that is not the one
// that its layout came from.
void Catalog::Transact(TableState& table, std::span<const std::string_view> rows,
                       Durability durability, Writes writes, Body body) {
  for (;;) {
    try {
      const FairSharedMutex::Shared fenced(table.fence);
      const std::shared_ptr<const DatabaseRecord> database = published();
      const std::shared_ptr<const Layout> layout = table.layout();
      if (!database->frozen_tables.contains(table.id())) {
        ++table.commits_under_way_;
        const absl::Cleanup note_end = [&] {
          RaiseTo(table.last_commit_, ++now_);
          --table.commits_under_way_;
        };
        return engine_.Transact(table.ClaimOf(rows), durability, [&](Transaction& txn) {
          if (peers_ != nullptr && RevisionIn(txn) != database->revision) throw Outdated();
          if (writes == Writes::kOfUsers && database->read_only) {
            throw Error(Code::kReadOnly, "the database is read-only");
          }
          UnpackingTransaction cells(txn);
          body(cells, *layout);
          cells.Finish();
        });
      }
    } catch (const FirstPendingErase&) {
      const ChangeLock change_lock(*this);
      DatabaseRecord next = database_;
      next.erasing_tables.insert(table.id());
      Commit({}, next);
      table.may_have_pending_erases = true;
    } catch (const Outdated&) {
      Refresh();
      continue;
    }
    // The table may be frozen. If its lease is free, whoever froze it is gone.
    if (const std::unique_ptr<Lease> abandoned = peers_->TryLease(MaintenanceLease(table))) {
      Thaw(table);
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    Refresh();
  }
}

void Catalog::NotePendingErase(TableState& table) {
  if (peers_ != nullptr && !table.may_have_pending_erases) throw FirstPendingErase();
  table.may_have_pending_erases = true;
}

void Catalog::Freeze(TableState& table) {
  assert(table.maintenance_mutex.IsHeldExclusively() && table.fence.IsHeldExclusively());
  if (peers_ == nullptr) return;
  {
    const ChangeLock change_lock(*this);
    CheckNotTakenOver(table);
    DatabaseRecord next = database_;
    next.frozen_tables.insert(table.id());
    Commit({}, next);
  }
  peers_->Fence();
}

void Catalog::Thaw(TableState& table) {
  Refresh();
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
