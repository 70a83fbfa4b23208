#include "table/transactions/overlay.h"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

namespace colonnade {

// Merges the snapshot's entries with the overlay's, which win where both have a key.
class Overlay::MergingCursor final : public Cursor {
 public:
  MergingCursor(const Overlay& overlay, const Entries& entries, uint64_t age,
                std::unique_ptr<Cursor> stored, KeyRange range, bool reverse)
      : overlay_(overlay),
        entries_(entries),
        age_(age),
        stored_(std::move(stored)),
        range_(std::move(range)),
        reverse_(reverse) {
    FindOwn(reverse_ && range_.end.empty()
                ? std::nullopt
                : std::optional<std::string_view>(reverse_ ? range_.end : range_.begin));
    Settle();
  }

  void Next() override {
    assert(valid());
    if (is_on_own_) {
      PassOwn();
    } else {
      stored_->Next();
    }
    Settle();
  }

  void Seek(std::string_view wanted) override {
    const std::string boundary(reverse_ ? (range_.EndsAfter(wanted) ? wanted : range_.end)
                                        : std::max<std::string_view>(wanted, range_.begin));
    stored_->Seek(boundary);
    FindOwn(boundary);
    Settle();
  }

 private:
  // Goes to the overlay's first entry beyond a boundary. Without one it starts at the very end.
  void FindOwn(std::optional<std::string_view> boundary) {
    const std::lock_guard lock(overlay_.mutex_);
    own_ = boundary ? entries_.lower_bound(*boundary) : entries_.end();
    if (reverse_) Step();
    SkipInvisible();
  }

  void PassOwn() {
    const std::lock_guard lock(overlay_.mutex_);
    Step();
    SkipInvisible();
  }

  void Step() {
    if (!reverse_) {
      ++own_;
    } else {
      own_ = own_ == entries_.begin() ? entries_.end() : std::prev(own_);
    }
  }

  void SkipInvisible() {
    for (version_ = nullptr; own_ != entries_.end() && range_.Contains(own_->first); Step()) {
      version_ = VersionAt(own_->second, age_);
      if (version_ != nullptr) return;
    }
  }

  void Settle() {
    for (;; PassOwn()) {
      if (version_ != nullptr && stored_->valid() && stored_->key() == own_->first) stored_->Next();
      is_on_own_ =
          version_ != nullptr && (!stored_->valid() || (own_->first < stored_->key()) != reverse_);
      if (!is_on_own_) break;
      if (version_->value) return SetEntry(own_->first, *version_->value);
    }
    if (!stored_->valid()) return SetEnd();
    SetEntry(stored_->key(), stored_->value());
  }

  const Overlay& overlay_;
  const Entries& entries_;
  const uint64_t age_;
  const std::unique_ptr<Cursor> stored_;
  const KeyRange range_;
  const bool reverse_;
  Entries::const_iterator own_;
  const Version* version_ = nullptr;  // Of `own_`, or null once the overlay has no more.
  bool is_on_own_ = false;
};

class Overlay::Reader final : public SpaceReader {
 public:
  Reader(std::shared_ptr<const Overlay> overlay, uint64_t age)
      : overlay_(std::move(overlay)), age_(age) {}

  std::unique_ptr<Cursor> NewCursor(const Space& space, const KeyRange& range,
                                    CursorOptions options) const override {
    std::unique_ptr<Cursor> stored = overlay_->snapshot_->NewCursor(space, range, options);
    const Entries* const entries = EntriesOf(space);
    if (entries == nullptr) return stored;
    return std::make_unique<MergingCursor>(*overlay_, *entries, age_, std::move(stored), range,
                                           options.reverse);
  }

  std::optional<std::string> Get(const Space& space, std::string_view key) const override {
    if (const Entries* const entries = EntriesOf(space)) {
      const std::lock_guard lock(overlay_->mutex_);
      const auto found = entries->find(key);
      const Version* const version =
          found != entries->end() ? VersionAt(found->second, age_) : nullptr;
      if (version != nullptr) return version->value;
    }
    return overlay_->snapshot_->Get(space, key);
  }

  uint64_t EstimateBytes(const Space& space, const KeyRange& range) const override {
    return overlay_->snapshot_->EstimateBytes(space, range);
  }
  bool estimates_are_cheap() const override { return overlay_->snapshot_->estimates_are_cheap(); }
  bool is_remote() const override { return overlay_->snapshot_->is_remote(); }
  void Expect(std::span<const KeyRange> ranges) const override {
    overlay_->snapshot_->Expect(ranges);
  }

 private:
  const Entries* EntriesOf(const Space& space) const {
    const std::lock_guard lock(overlay_->mutex_);
    const auto found = overlay_->spaces_.find(space.id);
    return found != overlay_->spaces_.end() ? &found->second : nullptr;
  }

  const std::shared_ptr<const Overlay> overlay_;
  const uint64_t age_;
};

// Gathers the writes of one Transact().
class Overlay::Stage final : public EngineTransaction {
 public:
  struct Write {
    uint32_t space;
    std::string key;
    std::optional<std::string> value;
  };

  Stage(std::unique_ptr<SpaceReader> reader, Timestamp& next_timestamp)
      : reader_(std::move(reader)), next_timestamp_(next_timestamp) {}

  std::vector<Write>& writes() { return writes_; }

  std::unique_ptr<Cursor> NewCursor(const Space& space, const KeyRange& range,
                                    CursorOptions options) const override {
    return reader_->NewCursor(space, range, options);
  }
  std::optional<std::string> Get(const Space& space, std::string_view key) const override {
    return reader_->Get(space, key);
  }
  uint64_t EstimateBytes(const Space& space, const KeyRange& range) const override {
    return reader_->EstimateBytes(space, range);
  }

  void Put(const Space& space, std::string_view key, std::string_view head,
           std::string_view tail) override {
    writes_.push_back({space.id, std::string(key), std::string(head).append(tail)});
    bytes_ += key.size() + head.size() + tail.size();
  }
  void Erase(const Space& space, std::string_view key) override {
    writes_.push_back({space.id, std::string(key), std::nullopt});
    bytes_ += key.size();
  }
  void EraseRange(const Space& space, const KeyRange& range) override {
    for (const auto stored = NewCursor(space, range, {}); stored->valid(); stored->Next())
      Erase(space, stored->key());
  }
  size_t staged_bytes() const override { return bytes_; }

  // No row is claimed, so nothing is known of its timestamps, and every write has to read its row.
  void SelectClaim(size_t /*place*/) override {}
  Timestamp TimestampBound(std::string_view /*row*/) const override {
    return std::numeric_limits<Timestamp>::max();
  }
  void NoteTimestamp(std::string_view /*row*/, Timestamp /*timestamp*/) override {}
  int64_t DrawSequenceNumber() override { return DrawTimestamps(1); }
  Timestamp DrawTimestamps(size_t count) override {
    return std::exchange(next_timestamp_, next_timestamp_ + static_cast<Timestamp>(count));
  }

 private:
  const std::unique_ptr<SpaceReader> reader_;
  Timestamp& next_timestamp_;
  std::vector<Write> writes_;
  size_t bytes_ = 0;
};

std::unique_ptr<SpaceReader> Overlay::NewReader() const {
  const std::lock_guard lock(mutex_);
  return std::make_unique<Reader>(shared_from_this(), age_);
}

void Overlay::Transact(Timestamp& next_timestamp,
                       absl::FunctionRef<void(EngineTransaction&)> body) {
  constexpr size_t kBytesPerVersion = 176;  // Of its nodes, with what the allocator adds.
  Stage stage(NewReader(), next_timestamp);
  body(stage);
  const std::lock_guard lock(mutex_);
  ++age_;
  bytes_ += stage.staged_bytes() + stage.writes().size() * kBytesPerVersion;
  for (auto& [space, key, value] : stage.writes())
    spaces_[space][std::move(key)].push_front({age_, std::move(value)});
}

size_t Overlay::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

const Overlay::Version* Overlay::VersionAt(const History& history, uint64_t age) {
  const auto found =
      std::ranges::find_if(history, [age](const Version& it) { return it.since <= age; });
  return found != history.end() ? &*found : nullptr;
}

}  // namespace colonnade
