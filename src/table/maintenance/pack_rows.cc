#include "table/maintenance/pack_rows.h"

#include <algorithm>

#include "colonnade/internal/arena.h"
#include "exec/task.h"
#include "table/maintenance/across_snapshots.h"
#include "table/maintenance/alter.h"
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
void PackRow(EngineTransaction& txn, const Layout& layout, const Space& space,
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
  if (!pack.empty()) pack.Store(txn, space, row_part);
}

}  // namespace

void PackRows(Core& core, TableState& table, std::span<const std::string_view> rows) {
  core.catalog.Transact(table, rows, Durability::kDeferred, Catalog::Writes::kOfMaintenance,
                        [&](EngineTransaction& txn, const Layout& layout) {
                          if (!layout.record().has_packs()) return;
                          for (const auto& [name, space] : layout.record().groups) {
                            for (const std::string_view row : rows)
                              PackRow(txn, layout, space, EncodePart(row));
                          }
                        });
}

void PackTable(const std::shared_ptr<Core>& core, TableState& table, const std::stop_token& stop) {
  constexpr size_t kRowsPerCommit = 256;
  std::vector<std::string> rows;
  const auto pack = [&] {
    if (rows.empty()) return;
    AllowPacks(*core, table, stop);
    PackRows(*core, table, std::vector<std::string_view>(rows.begin(), rows.end()));
    rows.clear();
  };
  const std::shared_ptr<const Layout> layout = table.layout();
  for (const auto& group : layout->record().groups) {
    const Space& space = group.second;
    // A pack of one cell saves nothing, and a table without packs is of the first format.
    const auto can_be_packed = [&space](const FamilyLayout& family) {
      return family.space == space && PackBuilder::Suits(family, {});
    };
    if (std::ranges::count_if(layout->families(), can_be_packed) < (space.has_packs ? 1 : 2))
      continue;
    AcrossSnapshots(*core, table, *layout, {}, [&](const TableView& view, std::string& from) {
      if (std::ranges::count(table.layout()->record().Spaces(), space) == 0) return;
      for (const auto cells = view.reader.NewCursor(AsStored(space), {from}, {.fill_cache = false});
           cells->valid(); SkipTo(*cells, from, /*reverse=*/false)) {
        ThrowIfStopped(stop);
        if (!Packable(*layout, *cells)) {
          from = EndOfFamily(*cells);
          continue;
        }
        rows.push_back(RowOf(cells->key()));
        from = KeyRange::Prefix(RowPartOf(cells->key())).end;
        if (rows.size() == kRowsPerCommit) pack();
      }
    });
    pack();
  }
}

}  // namespace colonnade
