#include "table/transactions/recent_rows.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "table/cells/cell_codec.h"

namespace colonnade {
namespace {

using Entry = std::pair<std::string, std::string>;

struct Row {
  uint32_t space = 0;
  std::string part = {};
  bool is_small = true;
  std::vector<Entry> entries = {};  // All of them, if it is small.

  auto FirstFrom(std::string_view key) const {
    return std::ranges::lower_bound(entries, key, std::less(), &Entry::first);
  }
};

class KeptCursor final : public Cursor {
 public:
  KeptCursor(std::shared_ptr<const Row> row, const KeyRange& range)
      : row_(std::move(row)),
        first_(row_->FirstFrom(range.begin)),
        end_(row_->FirstFrom(range.end)) {
    MoveTo(first_);
  }

  void Next() override { MoveTo(at_ + 1); }
  void Seek(std::string_view boundary) override {
    MoveTo(std::max(first_, row_->FirstFrom(boundary)));
  }

 private:
  using Place = std::vector<Entry>::const_iterator;

  void MoveTo(Place place) {
    at_ = place;
    if (at_ >= end_) return SetEnd();
    SetEntry(at_->first, at_->second);
  }

  const std::shared_ptr<const Row> row_;
  const Place first_;
  const Place end_;
  Place at_;
};

class RecentRows final : public SpaceReader {
 public:
  explicit RecentRows(std::unique_ptr<SpaceReader> snapshot) : snapshot_(std::move(snapshot)) {}

  std::unique_ptr<Cursor> NewCursor(const Space& space, const KeyRange& range,
                                    CursorOptions options) const override {
    if (space.id != kCatalogSpace.id && !options.reverse && range.IsWithinOneRow()) {
      if (auto row = Find(space, RowPartOf(range.begin)); row->is_small)
        return std::make_unique<KeptCursor>(std::move(row), range);
    }
    if (IsKnownEmpty(space)) return std::make_unique<KeptCursor>(std::make_shared<Row>(), range);
    std::unique_ptr<Cursor> stored = snapshot_->NewCursor(space, range, options);
    if (range == KeyRange() && !stored->valid()) {
      const std::lock_guard lock(mutex_);
      empty_spaces_.insert(space.id);
    }
    return stored;
  }

  std::optional<std::string> Get(const Space& space, std::string_view key) const override {
    if (space.id == kCatalogSpace.id) return snapshot_->Get(space, key);
    const std::shared_ptr<const Row> row = Find(space, RowPartOf(key));
    if (!row->is_small) return snapshot_->Get(space, key);
    const auto found = row->FirstFrom(key);
    if (found == row->entries.end() || found->first != key) return std::nullopt;
    return found->second;
  }

  uint64_t EstimateBytes(const Space& space, const KeyRange& range) const override {
    return snapshot_->EstimateBytes(space, range);
  }
  bool estimates_are_cheap() const override { return snapshot_->estimates_are_cheap(); }
  bool is_remote() const override { return snapshot_->is_remote(); }
  void Expect(std::span<const KeyRange> ranges) const override { snapshot_->Expect(ranges); }
  bool IsStillCurrent(const Space& space, std::string_view row_part) const override {
    return snapshot_->IsStillCurrent(space, row_part);
  }

 private:
  // Most tables have no delete markers, and every write asks for them.
  bool IsKnownEmpty(const Space& space) const {
    const std::lock_guard lock(mutex_);
    return empty_spaces_.contains(space.id);
  }

  std::shared_ptr<const Row> Find(const Space& space, std::string_view part) const {
    std::unique_lock lock(mutex_);
    for (const std::shared_ptr<const Row>& row : rows_) {
      if (row && row->space == space.id && row->part == part) return row;
    }
    if (empty_spaces_.contains(space.id)) return std::make_shared<Row>();
    lock.unlock();
    std::shared_ptr<const Row> row = Read(space, part);
    lock.lock();
    return rows_[reads_++ % rows_.size()] = std::move(row);
  }

  std::shared_ptr<const Row> Read(const Space& space, std::string_view part) const {
    constexpr size_t kMaxEntries = 32;
    constexpr size_t kMaxBytes = size_t{8} << 10;
    const auto row = std::make_shared<Row>(Row{space.id, std::string(part)});
    size_t bytes = 0;
    for (const auto stored = snapshot_->NewCursor(space, KeyRange::Prefix(part)); stored->valid();
         stored->Next()) {
      bytes += stored->key().size() + stored->value().size();
      row->is_small = row->entries.size() < kMaxEntries && bytes <= kMaxBytes;
      if (!row->is_small) break;
      row->entries.emplace_back(stored->key(), stored->value());
    }
    return row;
  }

  const std::unique_ptr<SpaceReader> snapshot_;
  mutable std::mutex mutex_;
  mutable std::array<std::shared_ptr<const Row>, 16> rows_;
  mutable size_t reads_ = 0;
  mutable std::set<uint32_t> empty_spaces_;
};

}  // namespace

std::unique_ptr<SpaceReader> KeepingRecentRows(std::unique_ptr<SpaceReader> snapshot) {
  return std::make_unique<RecentRows>(std::move(snapshot));
}

}  // namespace colonnade
