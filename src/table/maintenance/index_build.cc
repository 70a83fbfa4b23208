#include "table/maintenance/index_build.h"

#include <algorithm>
#include <cassert>

#include "exec/task.h"
#include "table/cells/declared_entries.h"
#include "table/cells/index_entries.h"
#include "table/maintenance/online_updater.h"
#include "table/read/group_source.h"
#include "table/write/constraints.h"

namespace colonnade {

void FillFamilyIndexes(Core& core, TableState& table, const TableView& snapshot,
                       const std::stop_token& stop) {
  assert(table.maintenance_mutex.IsHeldExclusively());
  const Layout& layout = snapshot.layout;
  const auto is_unfilled = [](const FamilyLayout& family) {
    return !std::ranges::all_of(family.family_indexes, &FamilyIndex::ready);
  };
  const auto pick = [&](std::string_view key, std::string_view /*value*/) {
    const FamilyLayout* const family = layout.FindFamily(FamilyIdOf(key));
    return family != nullptr && is_unfilled(*family);
  };
  const auto put_entries = [&](Transaction& txn, std::string_view key, std::string_view value) {
    const FamilyLayout& family = *layout.FindFamily(FamilyIdOf(key));
    PutIndexEntries(txn, family, key, DecodeVersion(family, key, value));
  };
  for (const auto& group : layout.record().groups) {
    const bool has_work = std::ranges::any_of(layout.families(), [&](const FamilyLayout& family) {
      return family.space == group.second && is_unfilled(family);
    });
    if (has_work)
      OnlineUpdater(core, table, snapshot, stop).Run(group.second, {}, pick, put_entries);
  }
}

void FillDeclaredIndexes(Core& core, TableState& table, const TableView& snapshot,
                         const std::stop_token& stop) {
  assert(table.maintenance_mutex.IsHeldExclusively());
  constexpr size_t kRowsPerCommit = 256;
  std::vector<const IndexLayout*> unfilled;
  for (const IndexLayout& index : snapshot.layout.indexes()) {
    if (!index.record->ready) unfilled.push_back(&index);
  }
  if (unfilled.empty()) return;
  std::vector<std::string> rows;
  // The snapshot only names the rows. Each is read again while no writer has it.
  const auto commit = [&] {
    const std::vector<std::string_view> claimed(rows.begin(), rows.end());
    core.engine->Transact(table.ClaimOf(claimed), Durability::kDeferred, [&](Transaction& txn) {
      const TableView current(txn, table, snapshot.layout, core.expiry.Now());
      for (const std::string& name : rows) {
        StoredRow row(current, EncodePart(name));
        for (const IndexLayout* index : unfilled) {
          if (const auto entry = EntryOf(*index, row)) {
            txn.Put(index->record->space, entry->key, entry->value);
          }
        }
      }
    });
    rows.clear();
  };
  ForEachRow(snapshot, stop, [&](std::string_view row_part) {
    std::string scratch;
    rows.emplace_back(ConsumePart(row_part, scratch));
    if (rows.size() == kRowsPerCommit) commit();
  });
  commit();
}

void FillUniqueIndexes(Core& core, TableState& table, const Layout& layout,
                       const std::stop_token& stop) {
  FillDeclaredIndexes(
      core, table, TableView(*core.engine->TakeSnapshot(), table, layout, core.expiry.Now()), stop);
  const std::unique_ptr<SpaceReader> filled = core.engine->TakeSnapshot();
  for (const IndexLayout& index : layout.indexes()) {
    if (!index.definition().unique || index.record->ready) continue;
    std::string previous;
    for (const auto entry = filled->NewCursor(index.record->space, {}); entry->valid();
         entry->Next()) {
      ThrowIfStopped(stop);
      const std::optional<std::string_view> prefix = UniquePrefixOf(index, entry->key());
      if (prefix && previous.starts_with(*prefix))
        throw RepeatedValue(layout, index, entry->key(), previous);
      previous = entry->key();
    }
  }
}

}  // namespace colonnade
