#include "table/rows/entry_reader.h"

#include <algorithm>
#include <cassert>

#include "exec/task.h"
#include "table/cells/declared_entries.h"
#include "table/read/cell_source.h"

namespace colonnade {
namespace {

struct EntrySet {
  ReaderContext context;
  Space space;
  const IndexLayout* declared;  // Null for a family index.
  EntryRange entry_range;
  Order order;
  bool is_reversed;
};

class EntryCursor final : public IndexCursor {
 public:
  EntryCursor(std::shared_ptr<const EntrySet> set, Direction direction)
      : set_(std::move(set)),
        view_(*set_->context.view),
        meter_(*set_->context.meter),
        reverse_((direction == Direction::kBackward) != set_->is_reversed),
        may_be_dead_(set_->declared != nullptr &&
                     MayHoldDeadEntries(*set_->declared, view_.layout)) {}

  void Seek(std::string_view key) override {
    if (valid() && key == this->key()) return;
    target_.assign(set_->entry_range.prefix).append(key);
    if (set_->is_reversed) Complement(std::span(target_).last(key.size()));
    if (reverse_) target_ = BoundaryInto(target_, reverse_);
    if (valid() && !key.empty() && IsBeforeTarget()) {
      Approach();
    } else {
      ThrowIfStopped(set_->context.stop);
      ++meter_.seeks;
      const KeyRange all{set_->entry_range.keys.front().begin, set_->entry_range.keys.back().end};
      const KeyRange rest = reverse_ ? KeyRange{{}, target_} : KeyRange{target_};
      stored_ = view_.reader.NewCursor(set_->space, all.Intersect(rest), {reverse_});
    }
    Settle();
  }

  void Next() override {
    assert(valid());
    if (set_->declared != nullptr) {
      stored_->Next();
    } else {
      // A row has an entry for each of its versions with the term.
      target_ = BoundaryOutOf(
          stored_->key().substr(0, set_->entry_range.prefix.size() + key().size()), reverse_);
      Approach();
    }
    Settle();
  }

 private:
  bool IsBeforeTarget() const { return (stored_->key() < target_) != reverse_; }

  void Approach() {
    constexpr int kStepsWorthASeek = 6;
    for (int steps = 0; stored_->valid() && IsBeforeTarget(); ++steps) {
      if (steps == kStepsWorthASeek) {
        ++meter_.seeks;
        return stored_->Seek(target_);
      }
      if (steps != 0) ++meter_.entries;
      stored_->Next();
    }
  }

  // Goes on to the first stored key that is in one of the ranges, and returns whether there is one.
  // Ranges without entries cost nothing, since each seek passes all of them up to the next entry.
  bool EnterRange() {
    const std::vector<KeyRange>& ranges = set_->entry_range.keys;
    while (stored_->valid() && ranges.size() > 1) {
      const std::string_view key = stored_->key();
      // The stored cursor stays within the outer bounds, so a key that is in no range is between
      // two.
      const auto above = std::ranges::partition_point(
          ranges, [key](const KeyRange& range) { return !range.EndsAfter(key); });
      if (above->begin <= key) break;
      ThrowIfStopped(set_->context.stop);
      target_ = reverse_ ? std::prev(above)->end : above->begin;
      Approach();
    }
    return stored_->valid();
  }

  // Shows the first live entry from here on.
  void Settle() {
    for (; EnterRange(); stored_->Next()) {
      ThrowIfStopped(set_->context.stop);
      ++meter_.entries;
      if (may_be_dead_ && !IsLive(*set_->declared, view_, stored_->key(), stored_->value())) {
        continue;
      }
      std::string_view key = stored_->key().substr(set_->entry_range.prefix.size());
      if (set_->declared == nullptr) {
        const size_t term = set_->entry_range.prefix.empty() ? PartSize(key) : 0;
        key = key.substr(0, term + PartSize(key.substr(term)));
      }
      if (set_->is_reversed) {
        Complement(reversed_key_.assign(key));
        key = reversed_key_;
      }
      return SetEntry(key, stored_->value());
    }
    SetEnd();
  }

  const std::shared_ptr<const EntrySet> set_;
  const TableView& view_;
  ReadMeter& meter_;
  const bool reverse_;
  const bool may_be_dead_;
  std::unique_ptr<Cursor> stored_;
  std::string target_;  // A boundary among the stored keys.
  std::string reversed_key_;
};

// Holds nothing between moves but a copy of its entry.
class ReseekingCursor final : public IndexCursor {
 public:
  ReseekingCursor(std::shared_ptr<const EntrySet> set, Direction direction)
      : set_(std::move(set)), direction_(direction) {}

  void Seek(std::string_view key) override {
    EntryCursor cursor(set_, direction_);
    cursor.Seek(key);
    CopyEntry(cursor);
  }

  void Next() override {
    assert(valid());
    EntryCursor cursor(set_, direction_);
    cursor.Seek(key());
    cursor.Next();
    CopyEntry(cursor);
  }

 private:
  void CopyEntry(const IndexCursor& cursor) {
    if (!cursor.valid()) return SetEnd();
    SetEntry(key_bytes_.assign(cursor.key()), data_bytes_.assign(cursor.data()));
  }

  const std::shared_ptr<const EntrySet> set_;
  const Direction direction_;
  std::string key_bytes_;
  std::string data_bytes_;
};

class EntryReader final : public IndexReader {
 public:
  explicit EntryReader(EntrySet set) {
    if (!set.context.meter) set.context.meter = std::make_shared<ReadMeter>();
    set_ = std::make_shared<const EntrySet>(std::move(set));
  }

  const Order& order() const override { return set_->order; }
  std::shared_ptr<const Snapshot> snapshot() const override { return set_->context.snapshot; }
  ReadCounters counters() const override { return set_->context.meter->Read(); }

  std::unique_ptr<IndexCursor> NewCursor(Direction direction) const override {
    if (!set_->entry_range.keeps_cursor) return std::make_unique<ReseekingCursor>(set_, direction);
    return std::make_unique<EntryCursor>(set_, direction);
  }

  IndexEntry EntryAt(const IndexCursor& cursor) const override {
    const std::string row_part = RowPartOfOrderKey(cursor.key(), order());
    IndexEntry entry{std::string(cursor.key()), RowOf(row_part)};
    if (set_->declared == nullptr || !set_->declared->has_copies()) return entry;
    std::vector<CopiedColumn> copies;
    DecodeCopies(*set_->declared, cursor.data(), copies);
    for (size_t at = 0; at < copies.size(); ++at) {
      if (copies[at].version) {
        entry.copies.push_back(
            Cell::CopyOf(CellOf(*set_->declared, at, *copies[at].version, entry.row)));
      }
    }
    return entry;
  }

 private:
  std::shared_ptr<const EntrySet> set_;
};

}  // namespace

IndexReaderPtr ReadDeclaredIndex(ReaderContext context, const IndexLayout& index,
                                 EntryRange entry_range, Order order) {
  const bool is_reversed = order.back().descending != index.key.back().descending;
  return std::make_shared<EntryReader>(EntrySet{std::move(context), index.record->space, &index,
                                                std::move(entry_range), std::move(order),
                                                is_reversed});
}

IndexReaderPtr ReadFamilyIndex(ReaderContext context, const FamilyIndex& index,
                               EntryRange entry_range, Order order) {
  const bool is_reversed = order.back().descending;
  return std::make_shared<EntryReader>(EntrySet{std::move(context), index.space, nullptr,
                                                std::move(entry_range), std::move(order),
                                                is_reversed});
}

}  // namespace colonnade
