#include "engine/mongodb/find.h"

#include <algorithm>
#include <cassert>

#include "engine/mongodb/keys.h"

namespace colonnade::mongo {
namespace {

constexpr size_t kFirstLimit = 32;

class BatchCursor final : public Cursor {
 public:
  BatchCursor(KeyRange range, bool reverse,
              std::function<std::shared_ptr<const Batch>(const Find&)> fetch)
      : range_(std::move(range)), reverse_(reverse), fetch_(std::move(fetch)) {
    Start(range_);
  }

  void Next() override {
    assert(valid());
    Show(at_ + 1);
  }

  void Seek(std::string_view boundary) override {
    if (reverse_ && boundary.empty()) return SetEnd();
    Start(range_.Intersect(reverse_ ? KeyRange{{}, std::string(boundary)}
                                    : KeyRange{std::string(boundary)}));
  }

 private:
  bool CoversStartOf(const KeyRange& rest) const {
    if (!batch_) return false;
    const KeyRange shared = batch_->covered.Intersect(rest);
    return !shared.empty() && (reverse_ ? shared.end == rest.end : shared.begin == rest.begin);
  }

  void Start(const KeyRange& rest) {
    SetEnd();
    if (rest.empty()) return;
    if (!CoversStartOf(rest)) {
      // A batch that was mostly jumped over was too large.
      batch_ =
          fetch_({rest, reverse_,
                  batch_ && 2 * at_ >= batch_->entries.size() ? batch_->NextLimit() : kFirstLimit});
    }
    const auto is_before = [&](const Batch::Entry& entry) {
      return reverse_ ? !rest.EndsAfter(entry.key) : entry.key < rest.begin;
    };
    Show(std::ranges::partition_point(batch_->entries, is_before) - batch_->entries.begin());
  }

  void Show(size_t at) {
    at_ = at;
    if (at < batch_->entries.size()) {
      const auto& [key, value] = batch_->entries[at];
      return (reverse_ ? key >= range_.begin : range_.EndsAfter(key)) ? SetEntry(key, value)
                                                                      : SetEnd();
    }
    const std::string& far_end = reverse_ ? batch_->covered.begin : batch_->covered.end;
    if (far_end.empty()) return SetEnd();
    Start(range_.Intersect(reverse_ ? KeyRange{{}, far_end} : KeyRange{far_end}));
  }

  const KeyRange range_;
  const bool reverse_;
  const std::function<std::shared_ptr<const Batch>(const Find&)> fetch_;
  std::shared_ptr<const Batch> batch_;
  size_t at_ = 0;
};

}  // namespace

Document FilterOf(const KeyRange& range) {
  return {
      {"_id", Document{{"$gte", IdOf(range.begin)},
                       {"$lt", range.end.empty() ? std::string(kAboveKeys) : IdOf(range.end)}}}};
}

size_t Batch::NextLimit() const {
  constexpr size_t kBatchBytes = size_t{1} << 20;
  return entries.empty() ? kFirstLimit
                         : std::clamp<size_t>(entries.size() * kBatchBytes / reply.bytes(), 1,
                                              8 * entries.size());
}

// Some releases return keys beyond the bounds of a clustered collection's range. A key past its far
// end shows that the range is exhausted. Keys before its start may fill a whole reply, which then
// tells nothing of the range, so the find is repeated without them.
std::shared_ptr<const Batch> Find::Run(const Space& space,
                                       absl::FunctionRef<Document(Document)> send) const {
  for (size_t skipped = 0;;) {
    Document command{{"find", CollectionOf(space)},
                     {"filter", FilterOf(range)},
                     {"sort", Document{{"_id", reverse ? -1 : 1}}},
                     {"limit", limit},
                     {"batchSize", limit},
                     {"singleBatch", true}};
    if (skipped != 0) command.Add("skip", skipped);
    const auto batch =
        std::make_shared<Batch>(Batch{.covered = range, .reply = send(std::move(command))});
    size_t count = 0;
    bool has_passed_end = false;
    std::string key;
    batch->reply["cursor.firstBatch"].ForEach([&](const Element& found) {
      ++count;
      const std::string_view id = found["_id"].text();
      KeyOf(id, key);
      const bool is_above = id >= kAboveKeys || !range.EndsAfter(key);
      if (!is_above && key >= range.begin) {
        batch->entries.push_back({batch->keys.Copy(key), found["v"].binary()});
      } else if (is_above != reverse) {
        has_passed_end = true;
      }
    });
    // A short reply is the last, unless the largest of entries would not have fitted in it.
    constexpr size_t kRoomyReplyBytes = 256 << 10;
    if (has_passed_end || (count < limit && batch->reply.bytes() <= kRoomyReplyBytes)) return batch;
    if (batch->entries.empty()) {
      skipped += count;
      continue;
    }
    if (reverse) {
      batch->covered.begin = batch->entries.back().key;
    } else {
      batch->covered.end = KeyAfter(batch->entries.back().key);
    }
    return batch;
  }
}

std::unique_ptr<Cursor> NewBatchCursor(
    const KeyRange& range, bool reverse,
    std::function<std::shared_ptr<const Batch>(const Find&)> fetch) {
  return std::make_unique<BatchCursor>(range, reverse, std::move(fetch));
}

}  // namespace colonnade::mongo
