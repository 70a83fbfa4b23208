#include "table/read/marker_source.h"

#include <cassert>

#include "table/cells/tombstone.h"

namespace colonnade {
namespace {

class MarkerSource final : public CellSource {
 public:
  MarkerSource(const TableView& view, const CellFilter& filter, const KeyRange& range)
      : view_(view),
        filter_(filter),
        cursor_(view.reader.NewCursor(view.layout.tombstones(), range)) {
    Examine();
  }

  void Next() override {
    assert(entry() != nullptr);
    cursor_->Next();
    Examine();
  }

  void SkipTo(std::string_view boundary) override {
    assert(entry() != nullptr);
    colonnade::SkipTo(*cursor_, boundary, /*reverse=*/false);
    Examine();
  }

 private:
  void Examine() {
    if (!cursor_->valid()) return SetEntry(nullptr);
    const Tombstone tombstone = Tombstone::Decode(view_.layout, cursor_->key(), cursor_->value());
    const FamilyLayout* const family = tombstone.family;
    current_ = {family, tombstone.column_key, IsWanted(tombstone)};
    CellView& cell = current_.cell;
    std::string_view key = tombstone.column_key;
    cell.row = ConsumePart(key, row_scratch_);
    ConsumeByte(key);
    cell.qualifier = ConsumePart(key, qualifier_scratch_);
    if (family != nullptr) cell.family = family->name;
    cell.kind = tombstone.kind;
    cell.timestamp = tombstone.timestamp;
    cell.revision = tombstone.revision;
    SetEntry(&current_);
  }

  bool IsWanted(const Tombstone& tombstone) const {
    if (!tombstone.Acts(view_.now) || filter_.IsTooOld(tombstone.timestamp)) return false;
    return tombstone.kind == CellKind::kDeleteRow ||
           (filter_.FindFamily(tombstone.family->id) != nullptr &&
            !tombstone.family->HasExpired(tombstone.timestamp, view_.now));
  }

  const TableView& view_;
  const CellFilter& filter_;
  const std::unique_ptr<Cursor> cursor_;
  Entry current_;
  std::string row_scratch_;
  std::string qualifier_scratch_;
};

}  // namespace

CellSourcePtr ReadMarkers(const TableView& view, const CellFilter& filter, const KeyRange& range) {
  std::vector<KeyRange> ranges = {range.Intersect(AllTombstones())};
  const std::string_view row_part = RowPartOf(range.begin);
  if (!row_part.empty() && range.begin.size() > row_part.size()) {
    const auto add = [&](CellKind kind, const FamilyLayout* family) {
      ranges.push_back(KeyRange::Prefix(DeleteTarget{kind, row_part, family}.TombstonePrefix()));
    };
    add(CellKind::kDeleteRow, nullptr);
    const FamilyLayout* const family = view.layout.FindFamily(FamilyIdOf(range.begin));
    if (family != nullptr && range.begin.size() > row_part.size() + 1) {
      add(CellKind::kDeleteFamily, family);
    }
  }
  std::vector<CellSourcePtr> sources;
  for (const KeyRange& keys : Union(std::move(ranges))) {
    sources.push_back(std::make_unique<MarkerSource>(view, filter, keys));
  }
  return Merge(std::move(sources), /*reverse=*/false);
}

}  // namespace colonnade
