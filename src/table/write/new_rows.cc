#include "table/write/new_rows.h"

#include <algorithm>

#include "table/cells/declared_entries.h"

namespace colonnade {

// The row that is being written, for its indexes and constraints to read.
class NewRows::Contents final : public RowContents {
 public:
  Contents(const NewRows& rows, const std::string& row_part)
      : RowContents(rows.view_, row_part), cells_(rows.cells_), row_part_(row_part) {}

 private:
  void Visit(const Space& space, std::string_view prefix, Visitor visit) override {
    for (const FamilyLayout& family : view_.layout.families()) {
      if (cells_[family.id] == nullptr || family.space != space) continue;
      const std::string key = ColumnKey(row_part_, family.id, {});
      if (key.starts_with(prefix) && visit(family, key, *cells_[family.id])) return;
    }
  }

  std::optional<StoredVersion> Get(const FamilyLayout& family, std::string_view key) override {
    if (cells_[family.id] == nullptr || !IsUnqualifiedKey(key)) return std::nullopt;
    return *cells_[family.id];
  }

  const std::vector<const StoredVersion*>& cells_;
  const std::string& row_part_;
};

NewRows::NewRows(Transaction& txn, const TableView& view, UniqueCheck& unique,
                 std::string_view first, std::string_view last)
    : txn_(txn), view_(view), unique_(unique) {
  const KeyRange rows{EncodePart(first), KeyRange::Prefix(EncodePart(last)).end};
  for (const auto& [name, space] : view.layout.record().groups)
    stored_.push_back(txn.NewCursor(AsStored(space), rows));
}

bool NewRows::Takes(const Edit& edit) {
  return (edit.kind == CellKind::kInsert || edit.kind == CellKind::kDeleteColumn) &&
         edit.is_automatic && edit.qualifier.empty() && edit.family->timestamp_in_value &&
         edit.family->is_plain() && edit.family->space.has_packs;
}

bool NewRows::Write(std::string_view row, std::span<const Edit> edits) {
  const std::string row_part = EncodePart(row);
  if (IsStored(row_part)) return false;
  const Layout& layout = view_.layout;
  cells_.assign(layout.families().back().id + 1, nullptr);
  for (const Edit& edit : edits)
    cells_[edit.family->id] = edit.kind == CellKind::kInsert ? &edit.version : nullptr;
  for (const auto& [name, space] : layout.record().groups) StoreCells(space, row_part);

  Contents contents(*this, row_part);
  CheckNotNull(layout, contents);
  for (const IndexLayout& index : layout.indexes()) {
    std::optional<DeclaredEntry> entry = EntryOf(index, contents);
    if (!entry) continue;
    txn_.Put(index.record->space, entry->key, entry->value);
    if (index.definition().unique) unique_.NoteAdded(index, std::move(entry->key));
  }
  return true;
}

bool NewRows::IsStored(const std::string& row_part) {
  return std::ranges::any_of(stored_, [&row_part](const std::unique_ptr<Cursor>& keys) {
    SkipTo(*keys, row_part, /*reverse=*/false);
    return keys->valid() && keys->key().starts_with(row_part);
  });
}

void NewRows::StoreCells(const Space& space, const std::string& row_part) {
  for (const FamilyLayout& family : view_.layout.families()) {
    const StoredVersion* const cell = cells_[family.id];
    if (cell == nullptr || family.space != space) continue;
    if (!PackBuilder::Suits(family, *cell) || !pack_.Add({family.id, cell->timestamp, cell->value}))
      PutVersion(txn_, family, ColumnKey(row_part, family.id, {}), *cell);
  }
  if (!pack_.empty()) pack_.Store(txn_, space, row_part);
}

}  // namespace colonnade
