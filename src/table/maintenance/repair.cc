#include "table/maintenance/repair.h"

#include <fmt/core.h>

#include "exec/log.h"
#include "table/maintenance/alter.h"
#include "table/maintenance/sweep.h"

namespace colonnade {
namespace {

// A stream that has lost some commits and kept later ones has a gap, so its tokens must expire.
void RestartChangeStream(const std::shared_ptr<Core>& core, TableState& table) {
  const int32_t seconds = table.layout()->record().schema.change_stream_seconds;
  if (seconds == 0) return;
  for (const int32_t kept : {0, seconds}) {
    Schema schema = table.layout()->record().schema;
    schema.change_stream_seconds = kept;
    AlterTable(core, table, schema, {});
  }
}

void RepairSalvaged(const std::shared_ptr<Core>& core, TableState& table) try {
  RestartChangeStream(core, table);
  const TableRecord record = table.layout()->record();
  if (!record.family_indexes.empty() || !record.declared_indexes.empty()) {
    RebuildIndexes(core, table, IndexKinds::kAll, {});
  }
  // The catalog may have forgotten a family whose cells remain, and would give its id to another.
  SweepEveryGroup(core, table);
} catch (const Error& error) {
  // A damaged table must not keep the others shut. Its indexes stay unfinished, and so unused.
  if (error.code() != Code::kCorruption) throw;
  LogWarning(fmt::format("{} is damaged: {}", table.path(), error.detail()));
}

}  // namespace

void RepairTables(const std::shared_ptr<Core>& core) {
  Engine& engine = *core->engine;
  if (engine.HasLostCommits()) {
    for (const auto& table : core->catalog.Tables()) RepairSalvaged(core, *table);
    engine.Sync();
    engine.ForgetLostCommits();
  }
  for (const std::shared_ptr<TableState>& table : core->catalog.Tables()) {
    try {
      MigrateIndexes(core, *table);
    } catch (const Error& error) {
      // No read uses an outdated index, so a full disk need not keep the database shut.
      LogWarning(fmt::format("an index of {} stays outdated: {}", table->path(), error.what()));
    }
  }
  for (const std::shared_ptr<TableState>& table : core->catalog.Tables()) {
    if (table->layout()->record().IndexesAreReady()) continue;
    // A peer may be at work on it. If none is, a maintenance thread finishes it.
    if (engine.peers() != nullptr && engine.peers()->List().size() > 1) return;
    LogInfo(fmt::format("finishing the indexes of {}", table->path()));
    try {
      FinishIndexes(core, *table, {});
    } catch (const Error& error) {
      // No read uses such an index, so the database is right without it.
      LogWarning(fmt::format("an index of {} stays unfinished: {}", table->path(), error.what()));
    }
  }
}

}  // namespace colonnade
