#include "engine/mongodb/find.h"

#include <algorithm>
#include <cassert>
#include <optional>

#include "engine/mongodb/keys.h"

namespace colonnade::mongo {
namespace {

class BatchCursor final : public Cursor {
 public:
  BatchCursor(KeyRange range, CursorOptions options, std::function<Batch(const Find&)> fetch)
      : range_(std::move(range)),
        reverse_(options.reverse),
        shows_guards_(options.shows_guards),
        fetch_(std::move(fetch)) {
    if (Enter(range_)) Settle();
  }

  void Next() override {
    assert(valid());
    ++at_;
    Settle();
  }

  void Seek(std::string_view boundary) override {
    if (reverse_ && boundary.empty()) return SetEnd();
    if (Enter(Beyond(std::string(boundary)))) Settle();
  }

 private:
  KeyRange Beyond(const std::string& boundary) const {
    return range_.Intersect(reverse_ ? KeyRange{{}, boundary} : KeyRange{boundary});
  }

  bool CoversStartOf(const KeyRange& rest) const {
    if (!batch_) return false;
    const KeyRange shared = batch_->covered.Intersect(rest);
    return !shared.empty() && (reverse_ ? shared.end == rest.end : shared.begin == rest.begin);
  }

  // Goes to the start of `rest`, in a batch that covers it. Returns false if `rest` is empty.
  bool Enter(const KeyRange& rest) {
    SetEnd();
    if (rest.empty()) return false;
    if (!CoversStartOf(rest)) {
      // A batch that was mostly jumped over was too large.
      const bool was_used = batch_ && 2 * at_ >= batch_->found.size();
      batch_ = fetch_({rest, reverse_, was_used ? batch_->NextLimit() : kFirstLimit});
    }
    const auto is_before = [&](const Found& found) {
      return reverse_ ? !rest.EndsAfter(found.key) : found.key < rest.begin;
    };
    at_ = std::ranges::partition_point(batch_->found, is_before) - batch_->found.begin();
    return true;
  }

  // Shows the first entry from `at_` on, in this batch or a later one.
  void Settle() {
    while (true) {
      for (; at_ < batch_->found.size(); ++at_) {
        const Found& found = batch_->found[at_];
        assert(found.kind != Found::Kind::kLargeEntry);
        if (reverse_ ? found.key < range_.begin : !range_.EndsAfter(found.key)) return SetEnd();
        if (found.kind == Found::Kind::kEntry || shows_guards_)
          return SetEntry(found.key, found.value);
      }
      const std::string& far_end = reverse_ ? batch_->covered.begin : batch_->covered.end;
      if (far_end.empty()) return SetEnd();
      if (!Enter(Beyond(far_end))) return;
    }
  }

  const KeyRange range_;
  const bool reverse_;
  const bool shows_guards_;
  const std::function<Batch(const Find&)> fetch_;
  std::optional<Batch> batch_;
  size_t at_ = 0;
};

}  // namespace

Document FilterOf(const KeyRange& range) {
  return {
      {"_id", Document{{"$gte", IdOf(range.begin)},
                       {"$lt", range.end.empty() ? std::string(kAboveKeys) : IdOf(range.end)}}}};
}

// A large value becomes `true`.
Document WithoutLargeValues() {
  constexpr int kMostBytes = 16 << 10;
  const Document is_large{{"$gt", Document::Array(Document{{"$binarySize", "$v"}}, kMostBytes)}};
  Document projection{{"v", Document{{"$cond", Document::Array(is_large, true, "$v")}}}};
  for (const char* field : {"d", "b", "s", "m", "n"}) projection.Add(field, 1);
  return projection;
}

// A reply has at most 16 MiB, and an _id at most 8.
bool Reply::has_room(bool has_large_values) const {
  return bytes() <= (has_large_values ? size_t{256} << 10 : size_t{7} << 20);
}

Found Reply::Decode(const Element& document, std::string_view key) {
  const Element value = document["v"];
  const Found::Kind kind = !value.exists()        ? Found::Kind::kOnlyGuard
                           : value.integer() == 1 ? Found::Kind::kLargeEntry
                                                  : Found::Kind::kEntry;
  const bool may_be_head = key.ends_with(std::string_view("\0\0", 2));
  return {keys_.Copy(key), value.binary(), kind,
          may_be_head ? &guards_.emplace_back(Guard::In(document)) : nullptr};
}

size_t Batch::NextLimit() const {
  constexpr size_t kBatchBytes = size_t{1} << 20;
  if (found.empty()) return kFirstLimit;
  const size_t count = reply->found.size();
  return std::clamp<size_t>(count * kBatchBytes / reply->bytes(), 1, 8 * count);
}

// Some releases return keys beyond the bounds of a clustered collection's range. A key past its far
// end shows that the range is exhausted. Keys before its start may fill a whole reply, which then
// tells nothing of the range, so the find is repeated without them.
Batch Find::Run(const Space& space, absl::FunctionRef<Document(Document)> send) const {
  for (size_t skipped = 0;;) {
    Document command{{"find", CollectionOf(space)},
                     {"filter", FilterOf(range)},
                     {"sort", Document{{"_id", reverse ? -1 : 1}}},
                     {"limit", limit},
                     {"batchSize", limit},
                     {"singleBatch", true}};
    if (skipped != 0) command.Add("skip", skipped);
    if (!has_large_values) command.Add("projection", WithoutLargeValues());
    const auto reply = std::make_shared<Reply>(send(std::move(command)));
    size_t count = 0;
    bool has_passed_end = false;
    std::string key;
    reply->documents().ForEach([&](const Element& document) {
      ++count;
      const std::string_view id = document["_id"].text();
      KeyOf(id, key);
      const bool is_above = id >= kAboveKeys || !range.EndsAfter(key);
      if (!is_above && key >= range.begin) {
        reply->found.push_back(reply->Decode(document, key));
      } else if (is_above != reverse) {
        has_passed_end = true;
      }
    });
    Batch batch{range, reply->found, reply};
    if (has_passed_end || (count < limit && reply->has_room(has_large_values))) return batch;
    if (batch.found.empty()) {
      skipped += count;
      continue;
    }
    if (reverse) {
      batch.covered.begin = batch.found.back().key;
    } else {
      batch.covered.end = KeyAfter(batch.found.back().key);
    }
    return batch;
  }
}

std::unique_ptr<Cursor> NewBatchCursor(const KeyRange& range, CursorOptions options,
                                       std::function<Batch(const Find&)> fetch) {
  return std::make_unique<BatchCursor>(range, options, std::move(fetch));
}

}  // namespace colonnade::mongo
