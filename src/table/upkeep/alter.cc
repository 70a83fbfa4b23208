#include "table/upkeep/alter.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/text.h"
#include "table/catalog/schema_rules.h"
#include "table/catalog/storage_plan.h"
#include "table/local_snapshot.h"
#include "table/upkeep/index_build.h"
#include "table/upkeep/rewrite.h"

namespace colonnade {
namespace {

// These two require the table's upkeep gate.

void Install(const std::shared_ptr<Core>& core, TableState& table, TableRecord record,
             const std::stop_token& stop) {
  const Gate::Exclusive fenced(table.fence, stop);
  const std::vector<Space> added = SpacesOnlyIn(record, table.layout()->record());
  if (!added.empty()) core->catalog.Reserve(added);
  try {
    CopyLiveVersions(*core, *LocalSnapshot::View(core, table), Layout(record), stop);
  } catch (...) {
    core->catalog.Discard(added);
    throw;
  }
  core->catalog.Install(table, std::move(record));
}

void BuildIndexes(const std::shared_ptr<Core>& core, TableState& table,
                  const std::stop_token& stop) {
  TableRecord record = table.layout()->record();
  if (record.IndexesAreReady()) return;
  FillIndexes(*core, table, *LocalSnapshot::View(core, table), stop);
  for (TermIndex& index : record.term_indexes) index.ready = true;
  Install(core, table, std::move(record), stop);
}

}  // namespace

void AlterTable(const std::shared_ptr<Core>& core, TableState& table, const Schema& schema,
                const std::stop_token& stop) {
  const Gate::Exclusive alone(table.upkeep, stop);
  const TableRecord current = table.layout()->record();
  const Schema altered = AlterSchema(current.schema, schema, core->clock());
  if (altered != current.schema) {
    Install(core, table, PlanAlteredTable(current, altered, core->catalog), stop);
  }
  BuildIndexes(core, table, stop);
}

void RebuildIndexes(const std::shared_ptr<Core>& core, TableState& table, IndexKinds kinds,
                    const std::stop_token& stop) {
  const Gate::Exclusive alone(table.upkeep, stop);
  const TableRecord current = table.layout()->record();
  TableRecord planned = PlanRebuiltIndexes(current, kinds, core->catalog);
  if (SpacesOnlyIn(planned, current).empty()) {
    throw Error(Code::kNothingToDo,
                fmt::format("the table {} has no such index to rebuild", Quoted(table.path())));
  }
  Install(core, table, std::move(planned), stop);
  BuildIndexes(core, table, stop);
}

void FinishIndexes(const std::shared_ptr<Core>& core, TableState& table,
                   const std::stop_token& stop) {
  if (table.layout()->record().IndexesAreReady()) return;
  const Gate::Exclusive alone(table.upkeep, stop);
  BuildIndexes(core, table, stop);
}

}  // namespace colonnade
