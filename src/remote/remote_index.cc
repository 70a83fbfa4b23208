#include "remote/remote_index.h"

#include <algorithm>
#include <mutex>

#include "thrift/structs.h"

namespace colonnade::thrift {
namespace {

// What a reader shares with its cursors, which may outlive it.
struct RemoteEntries {
  const rpc::IndexRead index;
  const ReadIndex read;
  std::mutex mutex = {};
  ReadCounters counters = {};
};

class RemoteCursor final : public IndexCursor {
 public:
  RemoteCursor(std::shared_ptr<RemoteEntries> entries, Direction direction)
      : entries_(std::move(entries)), request_(entries_->index) {
    request_.backward = direction == Direction::kBackward;
  }

  void Seek(std::string_view key) override {
    const auto is_before = [&](std::string_view a, std::string_view b) {
      return request_.backward ? b < a : a < b;
    };
    if (!valid() || key.empty() || is_before(key, this->key())) {
      return Fetch(key, false, kFirstBatch);
    }
    const size_t was_at = at_;
    at_ = std::ranges::lower_bound(batch_.entries, key, is_before, &rpc::IndexEntry::key) -
          batch_.entries.begin();
    if (at_ < batch_.entries.size() || !batch_.more) return Show();
    // A batch that was mostly jumped over was too large.
    Fetch(key, false, was_at * 2 >= at_ ? Grown() : kFirstBatch);
  }

  void Next() override {
    if (++at_ < batch_.entries.size() || !batch_.more) return Show();
    Fetch(key(), true, Grown());
  }

  IndexEntry Entry() const { return FromWire(batch_.entries[at_]); }

 private:
  static constexpr int32_t kFirstBatch = 8;
  static constexpr int32_t kLargestBatch = 4096;

  int32_t Grown() const { return std::min(request_.max_entries * 4, kLargestBatch); }

  void Fetch(std::string_view start, bool skip_start, int32_t size) {
    request_.start = start;
    request_.skip_start = skip_start;
    request_.max_entries = size;
    SetEnd();
    batch_ = entries_->read(request_);
    at_ = 0;
    Show();
    const std::lock_guard lock(entries_->mutex);
    entries_->counters += FromWire(batch_.counters);
  }

  void Show() { at_ < batch_.entries.size() ? SetEntry(batch_.entries[at_].key, {}) : SetEnd(); }

  const std::shared_ptr<RemoteEntries> entries_;
  rpc::IndexRead request_;
  rpc::IndexBatch batch_;
  size_t at_ = 0;
};

class RemoteIndex final : public IndexReader {
 public:
  RemoteIndex(rpc::IndexRead index, std::shared_ptr<const Snapshot> snapshot, ReadIndex read)
      : entries_(new RemoteEntries{std::move(index), std::move(read)}),
        snapshot_(std::move(snapshot)),
        order_(FromWire(entries_->read(entries_->index).order)) {}

  const std::vector<SortKey>& order() const override { return order_; }
  std::shared_ptr<const Snapshot> snapshot() const override { return snapshot_; }

  ReadCounters counters() const override {
    const std::lock_guard lock(entries_->mutex);
    return entries_->counters;
  }

  std::unique_ptr<IndexCursor> NewCursor(Direction direction) const override {
    return std::make_unique<RemoteCursor>(entries_, direction);
  }

  IndexEntry EntryAt(const IndexCursor& cursor) const override {
    return dynamic_cast<const RemoteCursor&>(cursor).Entry();
  }

 private:
  const std::shared_ptr<RemoteEntries> entries_;
  const std::shared_ptr<const Snapshot> snapshot_;
  const std::vector<SortKey> order_;
};

}  // namespace

IndexReaderPtr NewRemoteIndex(rpc::IndexRead index, std::shared_ptr<const Snapshot> snapshot,
                              ReadIndex read) {
  return std::make_shared<RemoteIndex>(std::move(index), std::move(snapshot), std::move(read));
}

}  // namespace colonnade::thrift
