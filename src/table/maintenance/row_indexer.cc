#include "table/maintenance/row_indexer.h"

#include <algorithm>

#include "exec/task.h"
#include "table/cells/declared_entries.h"
#include "table/packs/unpacking.h"

namespace colonnade {

void RowIndexer::Add(std::string row, const IndexLayout& index, std::optional<std::string> key) {
  constexpr size_t kSuspectsPerCommit = 256;
  suspects_.push_back({std::move(row), &index, std::move(key)});
  if (suspects_.size() >= kSuspectsPerCommit) Flush();
}

void RowIndexer::AddStored(const SpaceReader& reader, const IndexLayout& index, std::string& from) {
  for (const auto entry = reader.NewCursor(index.record->space, {from}, {.fill_cache = false});
       entry->valid(); entry->Next()) {
    from = entry->key();
    Add(RowOfEntry(index, from), index, from);
  }
}

void RowIndexer::Flush() {
  ThrowIfStopped(stop_);
  if (suspects_.empty()) return;
  std::vector<std::string_view> rows;
  for (const Suspect& suspect : suspects_) rows.push_back(suspect.row);
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  if (is_fenced_) {
    core_.engine->Transact(table_.ClaimOf(layout_.record(), rows), Durability::kDeferred,
                           [this](EngineTransaction& txn) { Write(UnpackingReader(txn), txn); });
  } else {
    // Another layout means that a peer has taken the table over, which fails the build at its end.
    core_.catalog.Transact(table_, rows, Durability::kDeferred, Catalog::Writes::kOfMaintenance,
                           [this](EngineTransaction& txn, const Layout& current) {
                             if (&current == &layout_) Write(txn, txn);
                           });
  }
  suspects_.clear();
}

void RowIndexer::Write(const SpaceReader& cells, EngineTransaction& txn) const {
  const TableView current(cells, table_, layout_, core_.expiry.Now());
  for (const auto& [name, index, key] : suspects_) {
    StoredRow row(current, EncodePart(name));
    const std::optional<DeclaredEntry> entry = EntryOf(*index, row);
    if (key && (!entry || entry->key != *key)) txn.Erase(index->record->space, *key);
    if (entry) txn.Put(index->record->space, entry->key, entry->value);
  }
}

}  // namespace colonnade
