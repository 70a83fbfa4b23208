#include "table/maintenance/sweep.h"

#include <algorithm>

#include "model/gc_rules.h"
#include "table/cells/declared_entries.h"
#include "table/cells/index_entries.h"
#include "table/cells/tombstone.h"
#include "table/changes/change_reader.h"
#include "table/local_snapshot.h"
#include "table/maintenance/across_snapshots.h"
#include "table/maintenance/finish_erase.h"
#include "table/maintenance/guards.h"
#include "table/maintenance/online_updater.h"
#include "table/maintenance/pack_rows.h"

namespace colonnade {
namespace {

struct Scope {
  bool changed = true;  // Otherwise only time has passed since the last sweep.
  bool every_tombstone = false;
  bool every_group = false;
  bool every_guard = false;
  std::optional<Timestamp> time = {};  // For expiry, in place of the present.
};

bool MayHoldDeadVersions(const Schema& schema, const std::string& group, Scope scope) {
  if (scope.every_group) return true;
  return std::ranges::any_of(schema.families, [&](const Family& family) {
    if (family.group != group) return false;
    if (family.dropped) return scope.changed;
    return std::ranges::any_of(GcRulesOf(family), [&scope](const GcRule& rule) {
      return rule.age_microseconds != 0 || (scope.changed && rule.keep > 1);
    });
  });
}

bool SweepGroup(const OnlineUpdater& updater, const TableView& view, const Space& space) {
  Retention retention = view.NewRetention();
  return updater.Run(
      space, {},
      [&](std::string_view key, std::string_view value) {
        const FamilyLayout* const family = view.layout.FindFamily(FamilyIdOf(key));
        return family == nullptr ||
               retention.Judge(*family, ColumnKeyOf(*family, key),
                               DecodeVersion(*family, key, value)) != Fate::kLive;
      },
      [&](EngineTransaction& txn, std::string_view key, std::string_view value) {
        const FamilyLayout* const family = view.layout.FindFamily(FamilyIdOf(key));
        if (family == nullptr) return txn.Erase(space, key);
        EraseVersion(txn, *family, key, DecodeVersion(*family, key, value));
      });
}

bool SweepTombstones(const OnlineUpdater& updater, const TableView& view, Scope scope) {
  const Space& space = view.layout.tombstones();
  return updater.Run(
      space, AllTombstones(),
      [&](std::string_view key, std::string_view value) {
        return scope.every_tombstone || !Tombstone::Decode(view.layout, key, value).Acts(view.now);
      },
      [&](EngineTransaction& txn, std::string_view key, auto /*value*/) { txn.Erase(space, key); });
}

bool SweepIndex(const OnlineUpdater& updater, const TableState& table, const TableView& view,
                const IndexLayout& index) {
  return updater.Run(
      index,
      [&](std::string_view key, std::string_view value) {
        return !IsLive(index, view, key, value);
      },
      [&](EngineTransaction& txn, std::string_view key, std::string_view value) {
        if (!IsLive(index, TableView(txn, table, view.layout, view.now), key, value)) {
          txn.Erase(index.record->space, key);
        }
      });
}

// Returns false if a change of schema cut it short.
bool TrySweep(const std::shared_ptr<Core>& core, TableState& table, Scope scope,
              const std::stop_token& stop) {
  for (const PendingErase& erase : LocalSnapshot::View(core, table)->pending.All()) {
    FinishErase(*core, table, erase, stop);
  }
  const std::shared_ptr<const Layout> layout = table.layout();
  // Runs one part of the sweep to its end, unless the table no longer has that layout.
  const auto run = [&](absl::FunctionRef<bool(const OnlineUpdater&, const TableView&)> part) {
    bool is_whole = false;
    AcrossSnapshots(
        *core, table, *layout, scope.time, [&](const TableView& view, std::string& from) {
          is_whole =
              table.StillHas(*layout) && part(OnlineUpdater(*core, table, view, from, stop), view);
        });
    return is_whole;
  };
  const TableRecord& record = layout->record();
  bool may_have_idle_guards = scope.every_guard;
  for (const auto& group : record.groups) {
    if (!MayHoldDeadVersions(record.schema, group.first, scope)) continue;
    may_have_idle_guards = true;
    if (!run([&](auto& updater, auto& view) { return SweepGroup(updater, view, group.second); }))
      return false;
  }
  for (const IndexLayout& index : layout->indexes()) {
    if (MayHoldDeadEntries(index, *layout) &&
        !run([&](auto& updater, auto& view) { return SweepIndex(updater, table, view, index); })) {
      return false;
    }
  }
  if (scope.time) return true;
  if (!run([&](auto& updater, auto& view) { return SweepTombstones(updater, view, scope); }))
    return false;
  if (may_have_idle_guards || record.changes) SweepGuards(*core, table, *layout, stop);
  return true;
}

void SweepWhole(const std::shared_ptr<Core>& core, TableState& table, Scope scope,
                const std::stop_token& stop) {
  while (!TrySweep(core, table, scope, stop)) {
  }
  core->engine->Sync();
}

}  // namespace

void Sweep(const std::shared_ptr<Core>& core, TableState& table, const std::stop_token& stop) {
  // A change of schema sets the flag again, so a sweep that it cuts short is repeated.
  const bool changed = table.changed_since_sweep.exchange(false);
  TrySweep(core, table, {.changed = changed || core->engine->peers() != nullptr}, stop);
  SweepChanges(core, table, stop);
}

void SweepExpired(const std::shared_ptr<Core>& core, TableState& table, Timestamp time) {
  SweepWhole(core, table, {.changed = false, .time = time}, {});
}

void SweepEveryGroup(const std::shared_ptr<Core>& core, TableState& table,
                     const std::stop_token& stop) {
  SweepWhole(core, table, {.every_group = true}, stop);
}

void CompactTable(const std::shared_ptr<Core>& core, TableState& table, Compaction kind,
                  const std::stop_token& stop) {
  core->catalog.Refresh();
  if (kind != Compaction::kFlush) {
    SweepWhole(core, table, {.every_tombstone = kind == Compaction::kMajor, .every_guard = true},
               stop);
    SweepChanges(core, table, stop);
    PackTable(core, table, stop);
  }
  for (const Space& space : table.layout()->record().Spaces()) {
    if (kind == Compaction::kFlush) {
      core->engine->Flush(space);
    } else {
      core->engine->Compact(space, stop);
    }
  }
}

}  // namespace colonnade
