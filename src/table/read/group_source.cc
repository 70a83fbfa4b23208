#include "table/read/group_source.h"

#include <algorithm>
#include <cassert>

#include "table/read/backward_cursor.h"

namespace colonnade {
namespace {

// Walks the keys of one access group. Each key that the cursor reaches becomes an entry, visible or
// not. Where a rejected key shows that the following ones will be rejected too, Examine() notes the
// end of those in `skip_to_`, and the next move seeks there instead of stepping.
class GroupSource final : public CellSource {
 public:
  GroupSource(const TableView& view, const CellFilter& filter, const CellFilter::GroupPart& group,
              const KeyRange& range, CursorOptions options)
      : filter_(filter),
        columns_(group.columns),
        reverse_(options.reverse),
        retention_(view.NewRetention()),
        cursor_(reverse_ ? NewBackwardCursor(view, group.space, range, options.fill_cache)
                         : view.reader.NewCursor(group.space, range, options)) {
    Examine();
  }

  void Next() override {
    assert(entry() != nullptr);
    if (skip_to_.empty()) {
      cursor_->Next();
    } else {
      colonnade::SkipTo(*cursor_, skip_to_, reverse_);
    }
    Examine();
  }

  void SkipTo(std::string_view boundary) override {
    assert(entry() != nullptr);
    if ((cursor_->key() < boundary) == reverse_) return;
    colonnade::SkipTo(*cursor_, boundary, reverse_);
    Examine();
  }

 private:
  // Makes the cursor's key the current entry, and decides whether it is visible.
  void Examine() {
    if (!cursor_->valid()) return SetEntry(nullptr);
    SetEntry(&current_);
    skip_to_.clear();
    const std::string_view key = cursor_->key();
    if (row_part_.empty() || !key.starts_with(row_part_)) EnterRow(key);
    const std::string_view column = key.substr(row_part_.size());
    std::string_view rest = column;
    const CellFilter::FamilyPart* const family = filter_.FindFamily(ConsumeByte(rest));
    current_.visible = false;
    if (family == nullptr) {
      current_.family = nullptr;
      current_.column_key = key;
      if (IsInWantedRange(column)) SkipOutOf(key.substr(0, row_part_.size() + 1));
      return;
    }
    const FamilyLayout& layout = *family->layout;
    const StoredVersion version = DecodeVersion(layout, key, cursor_->value());
    current_.family = &layout;
    current_.column_key = ColumnKeyOf(layout, key);
    current_.cell.timestamp = version.timestamp;
    if (!IsInWantedRange(column) || !IsWantedVersion(layout, version)) return;

    CellView& cell = current_.cell;
    cell.family = layout.name;
    cell.qualifier = ConsumePart(rest, qualifier_scratch_);
    cell.value = ValueAsRead(layout, version, value_scratch_);
    cell.revision = version.revision;
    current_.visible = Passes(*family, cell);
  }

  void EnterRow(std::string_view key) {
    row_part_ = RowPartOf(key);
    std::string_view part = row_part_;
    current_.cell.row = ConsumePart(part, row_scratch_);
    row_is_wanted_ = filter_.row.Matches(current_.cell.row);
  }

  // Returns whether a key, given without its row, is in a wanted row and a wanted range of columns.
  // If not, the next move skips to the next such range.
  bool IsInWantedRange(std::string_view column) {
    if (row_is_wanted_) {
      if (columns_.empty()) return true;
      const auto next = std::ranges::partition_point(
          columns_, [column](const KeyRange& range) { return !range.EndsAfter(column); });
      if (next != columns_.end() && next->begin <= column) return true;
      if (next != (reverse_ ? columns_.begin() : columns_.end())) {
        skip_to_.append(row_part_).append(reverse_ ? std::prev(next)->end : next->begin);
        return false;
      }
    }
    SkipOutOf(row_part_);
    return false;
  }

  // Returns whether a version is live, in the scan's range of time, and within its number of
  // versions. If no later version of the column can be, the next move skips them.
  bool IsWantedVersion(const FamilyLayout& family, const StoredVersion& version) {
    const Fate fate = retention_.Judge(family, current_.column_key, version);
    const bool too_old = filter_.IsTooOld(version.timestamp);
    const bool too_new = filter_.IsTooNew(version.timestamp);
    const bool counts = fate == Fate::kLive && !too_old && !too_new;
    if (family.timestamp_in_value) return counts;
    if (counts && TakeVersionSlot()) return true;
    if (counts || EndsColumn(family, fate) || (family.oldest_first ? too_new : too_old)) {
      SkipOutOf(current_.column_key);
    }
    return false;
  }

  bool TakeVersionSlot() {
    if (filter_.versions == 0) return true;
    if (current_.column_key != counted_column_) {
      counted_column_ = current_.column_key;
      counted_versions_ = 0;
    }
    return ++counted_versions_ <= filter_.versions;
  }

  bool Passes(const CellFilter::FamilyPart& family, const CellView& cell) const {
    const auto passes = [&](const CellTest& test) {
      return test.qualifier.Matches(cell.qualifier) && test.value.Matches(cell.value);
    };
    return family.Selects(cell.qualifier) &&
           (family.tests.empty() || std::ranges::any_of(family.tests, passes)) &&
           (filter_.value.matches_anything() || family.layout->is_counter ||
            filter_.value.Matches(cell.value));
  }

  void SkipOutOf(std::string_view prefix) { skip_to_ = BoundaryOutOf(prefix, reverse_); }

  const CellFilter& filter_;
  const std::vector<KeyRange>& columns_;
  const bool reverse_;
  Retention retention_;
  const std::unique_ptr<Cursor> cursor_;

  Entry current_;
  std::string skip_to_;  // Where Next() goes, if not to the next key.
  std::string row_part_;
  bool row_is_wanted_ = false;
  std::string counted_column_;
  int64_t counted_versions_ = 0;
  std::string row_scratch_;
  std::string qualifier_scratch_;
  std::string value_scratch_;
};

}  // namespace

KeyRange Narrowed(const KeyRange& range, const std::vector<KeyRange>& columns) {
  if (columns.empty() || !range.IsWithinOneRow()) return range;
  const std::string row(RowPartOf(range.begin));
  const std::string& end = columns.back().end;
  return range.Intersect({row + columns.front().begin, end.empty() ? end : row + end});
}

CellSourcePtr ReadGroups(const TableView& view, const CellFilter& filter, const KeyRange& range,
                         CursorOptions options) {
  std::vector<CellSourcePtr> sources;
  for (const CellFilter::GroupPart& group : filter.groups()) {
    const KeyRange keys = Narrowed(range, group.columns);
    if (keys.empty()) continue;
    sources.push_back(std::make_unique<GroupSource>(view, filter, group, keys, options));
  }
  return Merge(std::move(sources), options.reverse);
}

}  // namespace colonnade
