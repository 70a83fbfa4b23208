#include "table/write/new_rows.h"

#include <algorithm>

#include "table/cells/declared_entries.h"

namespace colonnade {

// The row that is being written, for its indexes and constraints to read.
class NewRows::Contents final : public RowContents {
 public:
  Contents(const NewRows& rows, const std::string& row_part)
      : RowContents(row_part), cells_(rows.cells_) {}

  // No family has the id 0.
  const std::optional<StoredVersion>& Current(const FamilyLayout& family,
                                              std::string_view qualifier) override {
    return cells_[qualifier.empty() ? family.id : 0];
  }
  bool HasQualifiedColumn(const FamilyLayout& /*family*/) override { return false; }
  bool IsLive() override {
    return std::ranges::any_of(cells_, &std::optional<StoredVersion>::has_value);
  }

 private:
  const std::vector<std::optional<StoredVersion>>& cells_;
};

bool NewRows::Takes(const Edit& edit) {
  return (edit.kind == CellKind::kInsert || edit.kind == CellKind::kDeleteColumn) &&
         edit.is_automatic && edit.qualifier.empty() && Takes(*edit.family);
}

void NewRows::Write(const std::string& row_part, std::span<const Edit> edits) {
  cells_.assign(layout_.families().back().id + 1, std::nullopt);
  for (const Edit& edit : edits) {
    cells_[edit.family->id] =
        edit.kind == CellKind::kInsert ? std::optional(edit.version) : std::nullopt;
  }
  for (const auto& [name, space] : layout_.record().groups) StoreCells(space, row_part);

  Contents contents(*this, row_part);
  CheckNotNull(layout_, contents);
  for (const IndexLayout& index : layout_.indexes()) {
    std::optional<DeclaredEntry> entry = EntryOf(index, contents);
    if (!entry) continue;
    out_.Put(index.record->space, entry->key, entry->value);
    if (unique_ != nullptr && index.definition().unique)
      unique_->NoteAdded(index, std::move(entry->key));
  }
}

void NewRows::StoreCells(const Space& space, const std::string& row_part) {
  for (const FamilyLayout& family : layout_.families()) {
    const std::optional<StoredVersion>& cell = cells_[family.id];
    if (!cell || family.space.id != space.id) continue;
    if (!PackBuilder::Suits(family, *cell) || !pack_.Add({family.id, cell->timestamp, cell->value}))
      PutVersion(out_, family, ColumnKey(row_part, family.id, {}), *cell);
  }
  if (!pack_.empty()) pack_.Store(out_, space, row_part);
}

StoredRowFinder::StoredRowFinder(const TableView& view, std::string_view first,
                                 std::string_view last)
    : view_(view) {
  if (view.reader.is_remote()) return;
  const KeyRange rows{EncodePart(first), KeyRange::Prefix(EncodePart(last)).end};
  for (const auto& [name, space] : view.layout.record().groups)
    groups_.push_back(view.reader.NewCursor(AsStored(space), rows));
}

bool StoredRowFinder::IsStored(const std::string& row_part) {
  if (view_.reader.is_remote()) {
    return std::ranges::any_of(view_.layout.record().groups, [&](const auto& group) {
      return view_.reader.NewCursor(AsStored(group.second), KeyRange::Prefix(row_part))->valid();
    });
  }
  return std::ranges::any_of(groups_, [&row_part](const std::unique_ptr<Cursor>& keys) {
    SkipTo(*keys, row_part, /*reverse=*/false);
    return keys->valid() && keys->key().starts_with(row_part);
  });
}

}  // namespace colonnade
