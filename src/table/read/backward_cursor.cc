#include "table/read/backward_cursor.h"

#include <cassert>

namespace colonnade {
namespace {

// `columns_` runs backwards, and so meets each column at its last version. If that is the only one,
// it is the entry. Otherwise `versions_` seeks to the column's first version and runs forwards.
class BackwardCursor final : public Cursor {
 public:
  BackwardCursor(const TableView& view, const Space& space, const KeyRange& range, bool fill_cache)
      : view_(view),
        space_(space),
        range_(range),
        fill_cache_(fill_cache),
        columns_(view.reader.NewCursor(space, range, {.reverse = true, .fill_cache = fill_cache})) {
    EnterColumn();
  }

  void Next() override {
    assert(valid());
    if (place_ == Place::kColumns) columns_->Next();
    if (place_ == Place::kVersions) {
      versions_->Next();
      if (versions_->valid() && versions_->key().starts_with(column_key_)) return Show(*versions_);
    }
    EnterColumn();
  }

  void Seek(std::string_view boundary) override {
    columns_->Seek(boundary);
    EnterColumn();
  }

 private:
  // Where the current entry is. Unless it is in `columns_`, that has gone on to the next column.
  enum class Place : uint8_t { kColumns, kCopy, kVersions };

  void EnterColumn() {
    if (!columns_->valid()) return SetEnd();
    const FamilyLayout* const family = view_.layout.FindFamily(FamilyIdOf(columns_->key()));
    if (family == nullptr || family->timestamp_in_value) {
      place_ = Place::kColumns;
      return Show(*columns_);
    }
    // Most columns have one version, and a copy of it costs less than a seek.
    last_key_ = columns_->key();
    last_value_ = columns_->value();
    column_key_ = ColumnKeyOf(*family, last_key_);
    columns_->Next();
    if (!columns_->valid() || !columns_->key().starts_with(column_key_)) {
      place_ = Place::kCopy;
      return SetEntry(last_key_, last_value_);
    }
    SkipTo(*columns_, column_key_, /*reverse=*/true);
    if (!versions_) versions_ = view_.reader.NewCursor(space_, range_, {.fill_cache = fill_cache_});
    versions_->Seek(column_key_);
    place_ = Place::kVersions;
    Show(*versions_);
  }

  void Show(const Cursor& cursor) { SetEntry(cursor.key(), cursor.value()); }

  const TableView& view_;
  const Space space_;
  const KeyRange range_;
  const bool fill_cache_;
  const std::unique_ptr<Cursor> columns_;
  std::unique_ptr<Cursor> versions_;
  Place place_ = Place::kColumns;
  std::string last_key_;  // The column's last version.
  std::string last_value_;
  std::string_view column_key_;
};

}  // namespace

std::unique_ptr<Cursor> NewBackwardCursor(const TableView& view, const Space& space,
                                          const KeyRange& range, bool fill_cache) {
  return std::make_unique<BackwardCursor>(view, space, range, fill_cache);
}

}  // namespace colonnade
