#include "table/cells/scanned_rows.h"

namespace colonnade {

class ScannedRows::Row final : public VersionedRow {
 public:
  Row(ScannedRows& rows, std::string row_part)
      : VersionedRow(rows.view_, std::move(row_part)), rows_(rows) {}

 private:
  void Visit(const Space& space, std::string_view prefix, Visitor visit) override {
    Group& group = rows_.groups_.at(space.id);
    for (Cursor& cell = group.MoveTo(prefix); cell.valid() && cell.key().starts_with(prefix);
         cell.Next()) {
      const FamilyLayout* const family = view_.layout.FindFamily(FamilyIdOf(cell.key()));
      if (family != nullptr && visit(*family, ColumnKeyOf(*family, cell.key()),
                                     DecodeVersion(*family, cell.key(), cell.value())))
        return;
      group.boundary = KeyAfter(cell.key());
    }
  }

  std::optional<StoredVersion> Get(const FamilyLayout& family, std::string_view key) override {
    const Cursor& cell = rows_.groups_.at(family.space.id).MoveTo(key);
    if (!cell.valid() || cell.key() != key) return std::nullopt;
    return DecodeVersion(family, key, cell.value());
  }

  ScannedRows& rows_;
};

Cursor& ScannedRows::Group::MoveTo(std::string_view key) {
  // Within a pack a seek is cheaper than steps.
  if (key < boundary || (has_packs && cells->valid() && cells->key() < key)) {
    cells->Seek(key);
  } else {
    SkipTo(*cells, key, /*reverse=*/false);
  }
  boundary = key;
  return *cells;
}

ScannedRows::ScannedRows(const TableView& view, const KeyRange& rows) : view_(view) {
  for (const auto& [name, space] : view.layout.record().groups)
    groups_.emplace(space.id, Group{view.reader.NewCursor(space, rows, {.fill_cache = false}),
                                    space.has_packs});
}

ScannedRows::~ScannedRows() = default;

RowContents* ScannedRows::Next() {
  std::string_view first;
  for (auto& [id, group] : groups_) {
    const Cursor& cell = group.MoveTo(next_);
    if (cell.valid() && (first.empty() || cell.key() < first)) first = RowPartOf(cell.key());
  }
  if (first.empty()) return nullptr;
  next_ = KeyRange::Prefix(first).end;
  row_ = std::make_unique<Row>(*this, std::string(first));
  return row_.get();
}

}  // namespace colonnade
