#include "table/maintenance/index_build.h"

#include <algorithm>
#include <cassert>

#include "table/cells/index_entries.h"
#include "table/maintenance/across_snapshots.h"
#include "table/maintenance/online_updater.h"

namespace colonnade {

void FillFamilyIndexes(Core& core, TableState& table, const Layout& layout,
                       const std::stop_token& stop) {
  assert(table.maintenance_mutex.IsHeldExclusively());
  const auto is_unfilled = [](const FamilyLayout& family) {
    return !std::ranges::all_of(family.family_indexes, &FamilyIndex::ready);
  };
  const auto pick = [&](std::string_view key, std::string_view /*value*/) {
    const FamilyLayout* const family = layout.FindFamily(FamilyIdOf(key));
    return family != nullptr && is_unfilled(*family);
  };
  const auto put_entries = [&](EngineTransaction& txn, std::string_view key,
                               std::string_view value) {
    const FamilyLayout& family = *layout.FindFamily(FamilyIdOf(key));
    PutIndexEntries(txn, family, key, DecodeVersion(family, key, value));
  };
  for (const auto& group : layout.record().groups) {
    const bool has_work = std::ranges::any_of(layout.families(), [&](const FamilyLayout& family) {
      return family.space == group.second && is_unfilled(family);
    });
    if (!has_work) continue;
    AcrossSnapshots(core, table, layout, {}, [&](const TableView& view, std::string& from) {
      OnlineUpdater(core, table, view, from, stop).Run(group.second, {}, pick, put_entries);
    });
  }
}

}  // namespace colonnade
