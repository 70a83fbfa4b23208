#include "table/maintenance/alter.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/text.h"
#include "table/catalog/schema_rules.h"
#include "table/catalog/storage_plan.h"
#include "table/changes/change_writer.h"
#include "table/maintenance/guards.h"
#include "table/maintenance/index_build.h"
#include "table/maintenance/rewrite.h"
#include "table/maintenance/sweep.h"

namespace colonnade {
namespace {

// Replaces the table's record, once `fill` has put in its new spaces what they should hold. Writers
// wait meanwhile. A change stream gets a record of that `kind`. REQUIRES: the caller has a
// MaintenanceLock on the table.
void Replace(Core& core, TableState& table, TableRecord record, const std::stop_token& stop,
             absl::FunctionRef<void(TableRecord&)> fill,
             Change::Kind kind = Change::Kind::kSchema) {
  const FairSharedMutex::Exclusive fenced(table.fence, stop);
  core.catalog.Freeze(table);
  const std::vector<Space> added = SpacesOnlyIn(record, table.layout()->record());
  if (!added.empty()) core.catalog.Reserve(added);
  try {
    fill(record);
  } catch (...) {
    core.catalog.Discard(added);
    throw;
  }
  const std::shared_ptr<const Layout> before = table.layout();
  const bool is_announced =
      record.changes && before->record().changes &&
      (kind != Change::Kind::kSchema || record.schema != before->record().schema);
  Rider announcement = is_announced ? RiderFor(core, table, record, kind) : Rider();
  core.catalog.Install(table, std::move(record), std::move(announcement));
}

// Replaces the table's record, after copying the groups that get new spaces. A unique index is
// filled here too, since a writer could not check one that lacked entries.
void Install(const std::shared_ptr<Core>& core, TableState& table, TableRecord record,
             const std::stop_token& stop) {
  Replace(*core, table, std::move(record), stop, [&](TableRecord& planned) {
    const Layout layout(planned);
    CopyLiveVersions(*core, table, layout, stop);
    CarryGuards(*core, table, layout, stop);
    const auto is_due = [](const DeclaredIndex& index) {
      return index.definition.unique && !index.ready;
    };
    if (std::ranges::none_of(planned.declared_indexes, is_due)) return;
    FillUniqueIndexes(*core, table, layout, stop);
    for (DeclaredIndex& index : planned.declared_indexes) index.ready = true;
  });
}

// Fills the indexes that are not ready, while writes go on, and then marks them ready.
// REQUIRES: the caller has a MaintenanceLock on the table.
void BuildIndexes(const std::shared_ptr<Core>& core, TableState& table,
                  const std::stop_token& stop) {
  TableRecord record = table.layout()->record();
  if (record.IndexesAreReady()) return;
  std::vector<Space> spaces;
  for (const FamilyIndex& index : record.family_indexes) {
    if (!index.ready) spaces.push_back(index.space);
  }
  for (const DeclaredIndex& index : record.declared_indexes) {
    if (!index.ready) spaces.push_back(index.space);
  }
  try {
    FillFamilyIndexes(*core, table, *table.layout(), stop);
    FillDeclaredIndexes(*core, table, *table.layout(), stop);
    for (FamilyIndex& index : record.family_indexes) index.ready = true;
    for (DeclaredIndex& index : record.declared_indexes) index.ready = true;
    Install(core, table, std::move(record), stop);
  } catch (const Error& error) {
    // DROP TABLE does not wait for a build, which may have written to a space since it was dropped.
    if (error.code() == Code::kTableNotFound) core->catalog.Discard(spaces);
    throw;
  }
}

const std::string& NameOf(const DeclaredIndex& index) { return index.definition.name; }

void Remove(const std::shared_ptr<Core>& core, TableState& table, std::string_view name) {
  TableRecord record = table.layout()->record();
  if (std::erase_if(record.declared_indexes,
                    [name](auto& index) { return NameOf(index) == name; }) == 0) {
    throw Error(Code::kIndexNotFound,
                fmt::format("the table {} has no index {}", Quoted(table.path()), Quoted(name)));
  }
  Install(core, table, std::move(record), {});
}

}  // namespace

void AlterTable(const std::shared_ptr<Core>& core, TableState& table, const Schema& schema,
                const std::stop_token& stop) {
  const Catalog::MaintenanceLock lock(core->catalog, table, stop);
  TableRecord current = table.layout()->record();
  Schema requested = schema;
  const bool reuses_ids = NeedsIdsOfDropped(current.schema, requested);
  if (reuses_ids) FreeIdsOfDropped(current.schema, requested);
  const Schema altered = AlterSchema(current.schema, std::move(requested), core->expiry.Now());
  if (reuses_ids) SweepEveryGroup(core, table, stop);
  if (altered != current.schema) {
    Install(core, table, PlanAlteredTable(current, altered, core->catalog), stop);
  }
  BuildIndexes(core, table, stop);
}

void RebuildIndexes(const std::shared_ptr<Core>& core, TableState& table, IndexKinds kinds,
                    const std::stop_token& stop) {
  const Catalog::MaintenanceLock lock(core->catalog, table, stop);
  const TableRecord current = table.layout()->record();
  TableRecord planned = PlanRebuiltIndexes(current, kinds, core->catalog);
  if (SpacesOnlyIn(planned, current).empty()) {
    throw Error(Code::kNothingToDo,
                fmt::format("the table {} has no such index to rebuild", Quoted(table.path())));
  }
  Install(core, table, std::move(planned), stop);
  BuildIndexes(core, table, stop);
}

void CreateIndex(const std::shared_ptr<Core>& core, TableState& table, const IndexDefinition& index,
                 const std::stop_token& stop) {
  CheckNewName("index", index.name);
  const Catalog::MaintenanceLock lock(core->catalog, table, stop);
  TableRecord record = table.layout()->record();
  if (std::ranges::count(record.declared_indexes, index.name, NameOf) != 0) {
    throw Error(Code::kNameInUse,
                fmt::format("the table has an index {} already", Quoted(index.name)));
  }
  if (record.declared_indexes.size() == kMaxIndexesPerTable) {
    throw Error(Code::kLimitExceeded,
                fmt::format("a table has at most {} declared indexes", kMaxIndexesPerTable));
  }
  record.declared_indexes.push_back(
      DeclaredIndex::Empty(DefineIndex(index, record.schema), core->catalog.NewSpace()));
  Install(core, table, std::move(record), stop);
  try {
    BuildIndexes(core, table, stop);
  } catch (...) {
    Remove(core, table, index.name);
    throw;
  }
}

void DropIndex(const std::shared_ptr<Core>& core, TableState& table, std::string_view name) {
  const Catalog::MaintenanceLock lock(core->catalog, table, {});
  Remove(core, table, name);
}

void TruncateTable(const std::shared_ptr<Core>& core, TableState& table,
                   const std::stop_token& stop) {
  // An empty write is refused wherever a delete would be.
  core->catalog.Transact(table, {}, Durability::kDeferred, Catalog::Writes::kOfUsers,
                         [](EngineTransaction& /*txn*/, const Layout& /*layout*/) {});
  const Catalog::MaintenanceLock alone(core->catalog, table, stop);
  Replace(
      *core, table, PlanEmptiedTable(table.layout()->record(), core->catalog), stop,
      [&](TableRecord& planned) { CarryGuards(*core, table, Layout(planned), stop); },
      Change::Kind::kTruncate);
}

void AllowPacks(Core& core, TableState& table, const std::stop_token& stop) {
  if (table.layout()->record().has_packs()) return;
  const Catalog::MaintenanceLock alone(core.catalog, table, stop);
  TableRecord record = table.layout()->record();
  for (auto& [name, space] : record.groups) space.has_packs = true;
  Replace(core, table, std::move(record), stop, [](TableRecord& /*planned*/) {});
}

void MigrateIndexes(const std::shared_ptr<Core>& core, TableState& table) {
  if (!table.layout()->record().HasOutdatedIndex()) return;
  const Catalog::MaintenanceLock lock(core->catalog, table, {});
  Install(core, table, PlanMigratedIndexes(table.layout()->record(), core->catalog), {});
}

void FinishIndexes(const std::shared_ptr<Core>& core, TableState& table,
                   const std::stop_token& stop) {
  if (table.layout()->record().IndexesAreReady()) return;
  const Catalog::MaintenanceLock lock(core->catalog, table, stop);
  BuildIndexes(core, table, stop);
}

}  // namespace colonnade
