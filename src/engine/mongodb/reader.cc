#include "engine/mongodb/reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/engine.h"
#include "engine/mongodb/keys.h"

namespace colonnade::mongo {
namespace {

Document FindOne(const Space& space, std::string_view key) {
  return {{"find", CollectionOf(space)}, {"filter", Document{{"_id", IdOf(key)}}}, {"limit", 1}, {"singleBatch", true}};
}

std::optional<std::string> ValueIn(const Document& reply) {
  const Element value = reply["cursor.firstBatch.0.v"];
  return value.exists() ? std::optional<std::string>(value.binary()) : std::nullopt;
}

class FindCursor final : public Cursor {
 public:
  FindCursor(RunRead run, const Space& space, KeyRange range, bool reverse)
      : run_(std::move(run)), collection_(CollectionOf(space)), range_(std::move(range)), reverse_(reverse) {
    Fetch(range_, kFirstBatch);
  }

  void Next() override { Show(at_ + 1); }

  void Seek(std::string_view boundary) override {
    const std::string id = IdOf(boundary);
    const auto is_before = [&](const Entry& entry) { return (entry.id < id) != reverse_; };
    const bool is_ahead = valid() && (is_before(entries_[at_]) || (!reverse_ && entries_[at_].id == id));
    if (is_ahead && (!has_more_ || !is_before(entries_.back()))) return Show(std::ranges::partition_point(entries_, is_before) - entries_.begin());
    if (reverse_ && boundary.empty()) return SetEnd();
    // A batch that was mostly jumped over was too large.
    Fetch(range_.Intersect(reverse_ ? KeyRange{{}, std::string(boundary)} : KeyRange{std::string(boundary)}), is_ahead && 2 * at_ >= entries_.size() ? Grown() : kFirstBatch);
  }

 private:
  struct Entry {
    std::string_view id;
    std::string_view value;
  };

  static constexpr size_t kFirstBatch = 32;

  size_t Grown() const {
    constexpr size_t kBatchBytes = size_t{1} << 20;
    return std::clamp<size_t>(entries_.size() * kBatchBytes / reply_.bytes(), 1, 8 * entries_.size());
  }

  void Fetch(const KeyRange& rest, size_t limit) {
    SetEnd();
    entries_.clear();
    has_more_ = false;
    if (rest.empty()) return;
    reply_ = run_({{"find", collection_}, {"filter", FilterOf(rest)}, {"sort", Document{{"_id", reverse_ ? -1 : 1}}}, {"limit", limit}, {"batchSize", limit}, {"singleBatch", true}});
    reply_["cursor.firstBatch"].ForEach([this](const Element& found) { entries_.push_back({found["_id"].text(), found["v"].binary()}); });
    // A short reply is the last, unless the largest of entries would not have fitted in it.
    constexpr size_t kRoomyReplyBytes = 256 << 10;
    has_more_ = entries_.size() == limit || reply_.bytes() > kRoomyReplyBytes;
    // Some releases return keys beyond the bounds of a clustered collection's range.
    const std::string begin = IdOf(rest.begin);
    const std::string end = rest.end.empty() ? std::string(kAboveKeys) : IdOf(rest.end);
    std::erase_if(entries_, [&](const Entry& entry) { return entry.id < begin || entry.id >= end; });
    has_more_ &= !entries_.empty();
    Show(0);
  }

  void Show(size_t at) {
    at_ = at;
    if (at < entries_.size()) {
      KeyOf(entries_[at].id, key_);
      return SetEntry(key_, entries_[at].value);
    }
    if (!has_more_) return SetEnd();
    KeyOf(entries_.back().id, key_);
    Fetch(reverse_ ? KeyRange{range_.begin, key_} : KeyRange{KeyAfter(key_), range_.end}, Grown());
  }

  const RunRead run_;
  const std::string collection_;
  const KeyRange range_;
  const bool reverse_;
  Document reply_;
  std::vector<Entry> entries_;  // They view the reply.
  bool has_more_ = false;
  size_t at_ = 0;
  std::string key_;
};

// A router that has been idle would pick a time before the commits made through others. So the time
// comes from a majority read of the database's primary shard, which takes part in every commit. That
// read fetches the head of the catalog, which nearly every snapshot is asked for.
class SnapshotReader final : public SpaceReader {
 public:
  SnapshotReader(const Client& client, std::atomic<int64_t>& open)
      : client_(client), open_(open), first_read_(client.Run(FromMajority(FindOne(kCatalogSpace, kCatalogHead)))) {
    ++open_;
  }
  ~SnapshotReader() override { --open_; }

  std::unique_ptr<Cursor> NewCursor(const Space& space, const KeyRange& range, CursorOptions options) const override {
    return NewFindCursor(Reads(), space, range, options.reverse);
  }

  std::optional<std::string> Get(const Space& space, std::string_view key) const override {
    return space == kCatalogSpace && key == kCatalogHead ? ValueIn(first_read_) : FindValue(Reads(), space, key);
  }

  // MongoDB keeps no sizes of ranges, so this counts entries, up to a point.
  uint64_t EstimateBytes(const Space& space, const KeyRange& range) const override {
    constexpr int kMostCounted = 50'000;
    constexpr uint64_t kBytesPerEntry = 16;
    return kBytesPerEntry * client_.Run({{"count", CollectionOf(space)}, {"query", FilterOf(range)}, {"limit", kMostCounted}})["n"].integer();
  }

 private:
  RunRead Reads() const {
    return [this](Document command) {
      command.Add("readConcern", Document{{"level", "snapshot"}, {"atClusterTime", first_read_["operationTime"]}});
      Document reply = client_.Run(command);
      if (std::chrono::steady_clock::now() - start_ < kMaxSnapshotAge) return reply;
      throw Error(Code::kBadSnapshot, fmt::format("a snapshot of a cluster lasts {} minutes at most", kMaxSnapshotAge.count()));
    };
  }

  const Client& client_;
  std::atomic<int64_t>& open_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const Document first_read_;
};

}  // namespace

Document FilterOf(const KeyRange& range) {
  return {{"_id", Document{{"$gte", IdOf(range.begin)}, {"$lt", range.end.empty() ? std::string(kAboveKeys) : IdOf(range.end)}}}};
}

std::unique_ptr<Cursor> NewFindCursor(RunRead run, const Space& space, const KeyRange& range, bool reverse) {
  return std::make_unique<FindCursor>(std::move(run), space, range, reverse);
}

std::optional<std::string> FindValue(const RunRead& run, const Space& space, std::string_view key) { return ValueIn(run(FindOne(space, key))); }

std::unique_ptr<SpaceReader> TakeSnapshot(const Client& client, std::atomic<int64_t>& open) { return std::make_unique<SnapshotReader>(client, open); }

}  // namespace colonnade::mongo
