#include "table/maintenance/pack_rows.h"

#include <algorithm>

#include "colonnade/internal/arena.h"
#include "exec/task.h"
#include "table/local_snapshot.h"
#include "table/packs/pack.h"

namespace colonnade {
namespace {

// Returns the cell at the cursor, if a pack could hold it.
std::optional<PackedCell> Packable(const Layout& layout, const Cursor& cell) {
  const FamilyLayout* const family = layout.FindFamily(FamilyIdOf(cell.key()));
  if (family == nullptr || !IsUnqualifiedKey(cell.key())) return std::nullopt;
  const StoredVersion version = DecodeVersion(*family, cell.key(), cell.value());
  if (!PackBuilder::Suits(*family, version)) return std::nullopt;
  return PackedCell{family->id, version.timestamp, version.value};
}

// Returns the least key above those of the cursor's row and family.
std::string EndOfFamily(const Cursor& cell) {
  return KeyRange::Prefix(cell.key().substr(0, PartSize(cell.key()) + 1)).end;
}

// A cell that is packed stays so, which a read without a snapshot relies on. So a row whose cells
// do not all fit one pack is left as it is.
void PackRow(Transaction& txn, const Layout& layout, const Space& space,
             const std::string& row_part) {
  PackBuilder pack;
  Arena values;
  std::vector<uint8_t> families;
  for (const auto cells = txn.NewCursor(space, KeyRange::Prefix(row_part)); cells->valid();
       SkipTo(*cells, EndOfFamily(*cells), /*reverse=*/false)) {
    const std::optional<PackedCell> cell = Packable(layout, *cells);
    if (!cell) continue;
    if (!pack.Add({cell->family, cell->timestamp, values.Copy(cell->value)})) return;
    families.push_back(cell->family);
  }
  for (const uint8_t family : families) txn.Erase(AsStored(space), ColumnKey(row_part, family, {}));
  pack.Store(txn, space, row_part);
}

void PackAll(Core& core, TableState& table, const Space& space,
             const std::vector<std::string>& rows) {
  const std::vector<std::string_view> claimed(rows.begin(), rows.end());
  core.catalog.Transact(table, claimed, Durability::kDeferred, Catalog::Writes::kOfMaintenance,
                        [&](Transaction& txn, const Layout& layout) {
                          if (std::ranges::count(layout.record().Spaces(), space) == 0) return;
                          for (const std::string& row : rows)
                            PackRow(txn, layout, space, EncodePart(row));
                        });
}

}  // namespace

void PackRows(const std::shared_ptr<Core>& core, TableState& table, const std::stop_token& stop) {
  constexpr size_t kRowsPerCommit = 256;
  const TableViewPtr view = LocalSnapshot::View(core, table);
  for (const auto& [name, space] : view->layout.record().groups) {
    if (!space.has_packs) continue;
    std::vector<std::string> rows;
    std::string scratch;
    for (const auto cells = view->reader.NewCursor(AsStored(space), {}, {.fill_cache = false});
         cells->valid();) {
      ThrowIfStopped(stop);
      if (!Packable(view->layout, *cells)) {
        SkipTo(*cells, EndOfFamily(*cells), /*reverse=*/false);
        continue;
      }
      std::string_view key = cells->key();
      rows.emplace_back(ConsumePart(key, scratch));
      SkipTo(*cells, KeyRange::Prefix(RowPartOf(cells->key())).end, /*reverse=*/false);
      if (rows.size() == kRowsPerCommit) PackAll(*core, table, space, std::exchange(rows, {}));
    }
    if (!rows.empty()) PackAll(*core, table, space, rows);
  }
}

}  // namespace colonnade
