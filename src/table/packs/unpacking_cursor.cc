#include "table/packs/unpacking_cursor.h"

#include <algorithm>
#include <cassert>

#include "table/packs/pack.h"

namespace colonnade {
namespace {

// Returns whether the boundary lies within a row, and above that row's pack.
bool IsPastPack(std::string_view boundary) {
  const size_t row_size = PartSize(boundary);
  return row_size != 0 && boundary.size() > row_size &&
         boundary.substr(row_size) != std::string_view(&kPartEnd, 1);
}

// Merges two sorted sequences: the stored keys, and the cells that are left of the current row's
// pack. Where both have a key, the stored one wins.
class UnpackingCursor : public Cursor {
 public:
  void Next() final {
    assert(valid());
    if (is_on_packed_cell_) {
      DropPackedCell();
    } else {
      stored_->Next();
    }
    Settle();
  }

 protected:
  UnpackingCursor(const SpaceReader& reader, const Space& space, const KeyRange& range,
                  const KeyRange& stored_range, CursorOptions options)
      : range_(range),
        stored_(reader.NewCursor(space, stored_range, options)),
        reader_(reader),
        space_(space),
        reverse_(options.reverse) {}

  // Moves to the next entry of either sequence, taking up the packs that it meets.
  virtual void Settle() = 0;

  bool has_packed_cell() const { return !left_.empty(); }
  bool IsInRow(std::string_view key) const {
    return !row_part_.empty() && key.starts_with(row_part_);
  }

  // Makes the row of a key the current one. Its pack is read from the stored cursor if that is at
  // it, and is looked up otherwise. Only the cells that lie beyond `boundary` are kept.
  void EnterRow(std::string_view key, std::string_view boundary) {
    row_part_ = RowPartOf(key);
    if (stored_->valid() && IsInRow(stored_->key()) && IsPackKey(stored_->key())) {
      pack_ = stored_->value();
      stored_->Next();
    } else {
      pack_ = reader_.Get(space_, PackKey(row_part_)).value_or("");
    }
    left_.clear();
    if (pack_.empty()) return;
    for (PackReader cells(pack_); !cells.done();) left_.push_back(cells.Next());
    if (!reverse_) std::ranges::reverse(left_);
    packed_key_ = ColumnKey(row_part_, left_.back().family, {});
    DropPackedCellsUpTo(boundary);
  }

  void LeaveRow() {
    row_part_.clear();
    left_.clear();
  }

  // An empty boundary drops nothing.
  void DropPackedCellsUpTo(std::string_view boundary) {
    while (has_packed_cell() && !boundary.empty() && (packed_key_ < boundary) != reverse_)
      DropPackedCell();
  }

  // Makes the nearer of the two sequences' entries the current one.
  void TakeNearer() {
    if (has_packed_cell() && stored_->valid() && stored_->key() == packed_key_) DropPackedCell();
    is_on_packed_cell_ =
        has_packed_cell() && (!stored_->valid() || (packed_key_ < stored_->key()) != reverse_);
    if (is_on_packed_cell_) {
      AssignAsStored(left_.back(), packed_value_);
      SetEntry(packed_key_, packed_value_);
    } else if (stored_->valid()) {
      SetEntry(stored_->key(), stored_->value());
    } else {
      return SetEnd();
    }
    if (reverse_ ? key() < range_.begin : !range_.EndsAfter(key())) SetEnd();
  }

  const KeyRange range_;
  const std::unique_ptr<Cursor> stored_;

 private:
  void DropPackedCell() {
    left_.pop_back();
    if (has_packed_cell()) packed_key_[row_part_.size()] = static_cast<char>(left_.back().family);
  }

  const SpaceReader& reader_;
  const Space space_;
  const bool reverse_;

  std::string row_part_;  // Empty if no row has been entered.
  std::string pack_;
  std::vector<PackedCell> left_;  // The next is the last.
  std::string packed_key_;        // Of the next.
  std::string packed_value_;
  bool is_on_packed_cell_ = false;
};

// A pack comes first in its row, so it has to be looked up only if a seek lands behind it.
class ForwardCursor final : public UnpackingCursor {
 public:
  ForwardCursor(const SpaceReader& reader, const Space& space, const KeyRange& range,
                CursorOptions options)
      : UnpackingCursor(reader, space, range, range, options) {
    if (IsPastPack(range.begin)) EnterRow(range.begin, range.begin);
    ForwardCursor::Settle();
  }

  void Seek(std::string_view wanted) override {
    const std::string boundary(std::max<std::string_view>(wanted, range_.begin));
    const bool goes_on = valid() && key() <= boundary;
    if (goes_on && IsInRow(boundary)) {
      DropPackedCellsUpTo(boundary);
    } else if (IsPastPack(boundary)) {
      if (!goes_on) stored_->Seek(boundary);
      EnterRow(boundary, boundary);
    } else {
      LeaveRow();
      if (!goes_on) stored_->Seek(boundary);
    }
    SkipTo(*stored_, boundary, /*reverse=*/false);
    Settle();
  }

 private:
  void Settle() override {
    while (!has_packed_cell() && stored_->valid() && IsPackKey(stored_->key()))
      EnterRow(stored_->key(), {});
    TakeNearer();
  }
};

// A pack comes last in its row, so it is looked up for each row that has other keys too. The stored
// range starts early enough to have the pack of the first row.
class ReverseCursor final : public UnpackingCursor {
 public:
  ReverseCursor(const SpaceReader& reader, const Space& space, const KeyRange& range,
                CursorOptions options)
      : UnpackingCursor(
            reader, space, range,
            {IsPastPack(range.begin) ? PackKey(RowPartOf(range.begin)) : range.begin, range.end},
            options),
        boundary_(range.end) {
    ReverseCursor::Settle();
  }

  void Seek(std::string_view boundary) override {
    boundary_ = range_.EndsAfter(boundary) ? boundary : range_.end;
    LeaveRow();
    stored_->Seek(boundary_);
    Settle();
  }

 private:
  void Settle() override {
    while (stored_->valid()) {
      if (IsInRow(stored_->key())) {
        if (!IsPackKey(stored_->key())) break;
        stored_->Next();
      } else {
        if (has_packed_cell()) break;
        EnterRow(stored_->key(), boundary_);
      }
    }
    TakeNearer();
  }

  std::string boundary_;  // Of the last seek. Empty is the end of the space.
};

}  // namespace

std::unique_ptr<Cursor> NewUnpackingCursor(const SpaceReader& stored, const Space& space,
                                           const KeyRange& range, CursorOptions options) {
  if (options.reverse) return std::make_unique<ReverseCursor>(stored, space, range, options);
  return std::make_unique<ForwardCursor>(stored, space, range, options);
}

}  // namespace colonnade
