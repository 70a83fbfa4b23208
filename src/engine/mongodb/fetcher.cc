#include "engine/mongodb/fetcher.h"

#include <algorithm>
#include <numeric>

#include "colonnade/error.h"
#include "engine/mongodb/keys.h"

namespace colonnade::mongo {
namespace {

// One command names at most so many ranges.
constexpr size_t kRangesPerCommand = 128;
// To name a range costs MongoDB about as much as to return so many documents.
constexpr size_t kDocumentsPerRange = 32;
// A read that misses takes up to so many expected ranges with it.
constexpr size_t kRangesPerMiss = 512;

bool Covers(const KeyRange& outer, const KeyRange& inner) {
  return outer.begin <= inner.begin &&
         (outer.end.empty() || (!inner.end.empty() && inner.end <= outer.end));
}

bool Ascend(std::span<const KeyRange> ranges) {
  return std::ranges::adjacent_find(ranges, [](const KeyRange& a, const KeyRange& b) {
           return a.EndsAfter(b.begin);
         }) == ranges.end();
}

}  // namespace

std::span<const Found> Within(std::span<const Found> found, const KeyRange& range) {
  const auto first = std::ranges::lower_bound(found, range.begin, {}, &Found::key);
  return {first, std::partition_point(first, found.end(), [&range](const Found& document) {
            return range.EndsAfter(document.key);
          })};
}

std::unique_ptr<Cursor> Fetcher::NewCursor(const Space& space, const KeyRange& range,
                                           CursorOptions options) const {
  return NewBatchCursor(range, options, std::bind_front(&Fetcher::Fetch, this, space));
}

std::optional<std::string> Fetcher::Get(const Space& space, std::string_view key) const {
  const KeyRange only{std::string(key), KeyAfter(key)};
  const Batch batch = Fetch(space, {only});
  const std::span<const Found> found = Within(batch.found, only);
  if (found.empty() || found.front().kind != Found::Kind::kEntry) return std::nullopt;
  return std::string(found.front().value);
}

uint64_t Fetcher::EstimateBytes(const Space& /*space*/, const KeyRange& /*range*/) const {
  throw Error(Code::kNotImplemented, "MongoDB counts only outside a transaction");
}

void Fetcher::Expect(std::span<const KeyRange> ranges) const {
  constexpr size_t kMostLists = 8;  // Each table of a query has one or two.
  Expected list{{ranges.begin(), ranges.end()}, std::vector<size_t>(ranges.size()), {}};
  std::iota(list.by_begin.begin(), list.by_begin.end(), 0);
  std::ranges::sort(list.by_begin, {}, [&](size_t at) -> auto& { return ranges[at].begin; });
  const std::lock_guard lock(mutex_);
  if (expected_.size() == kMostLists) expected_.pop_back();
  expected_.push_front(std::move(list));
}

Batch Fetcher::Fetch(const Space& space, Find find) const {
  if (find.reverse) return find.Run(space, send_);
  if (std::optional<Batch> kept = Kept(space, find.range.begin)) return *std::move(kept);
  std::vector<KeyRange> due;
  const std::optional<KeyRange> expected = FindExpected(space, find.range, due);
  if (!expected) return find.Run(space, send_);
  if (due.size() > 1) FetchTogether(space, due);
  if (std::optional<Batch> kept = Kept(space, find.range.begin)) return *std::move(kept);
  // The keys of a row are mostly read in order, so a read of one fetches what follows it too.
  constexpr size_t kReadAhead = 32;
  if (find.range.end == KeyAfter(find.range.begin)) find.limit = kReadAhead;
  find.range.end = expected->end;
  Batch batch = find.Run(space, send_);
  Keep(space, batch);
  return batch;
}

std::optional<KeyRange> Fetcher::FindExpected(const Space& space, const KeyRange& range,
                                              std::vector<KeyRange>& due) const {
  const std::lock_guard lock(mutex_);
  for (auto& [ranges, by_begin, tried_by_space] : expected_) {
    const auto above = std::ranges::upper_bound(
        by_begin, range.begin, {}, [&all = ranges](size_t at) -> auto& { return all[at].begin; });
    if (above == by_begin.begin() || !Covers(ranges[*std::prev(above)], range)) continue;
    const size_t first = *std::prev(above);
    std::vector<bool>& tried = tried_by_space[space.id];
    tried.resize(ranges.size());
    // A reader that stops early should not have paid for many more rows than it has taken.
    const size_t most = std::clamp(first, kRangesPerCommand, kRangesPerMiss);
    for (size_t at = first; at < ranges.size() && !tried[at] && due.size() < most; ++at) {
      tried[at] = true;
      const Batch* const kept = Covering(space, ranges[at].begin);
      if (kept == nullptr || !Covers(kept->covered, ranges[at])) due.push_back(ranges[at]);
    }
    return ranges[first];
  }
  return std::nullopt;
}

void Fetcher::FetchTogether(const Space& space, std::span<const KeyRange> ranges) const {
  if (ranges.size() == 1) {
    return Keep(space, Find{ranges.front(), false, kDocumentsPerRange, false}.Run(space, send_));
  }
  // To learn whether the ranges lie close together takes a round trip, which a few are not worth.
  if (ranges.size() > kRangesPerCommand && Ascend(ranges)) ranges = FetchThrough(space, ranges);
  while (!ranges.empty()) {
    const size_t count = std::min(ranges.size(), kRangesPerCommand);
    FetchEach(space, ranges.first(count));
    ranges = ranges.subspan(count);
  }
}

std::span<const KeyRange> Fetcher::FetchThrough(const Space& space,
                                                std::span<const KeyRange> ranges) const {
  constexpr size_t kMostDocuments = 4096;
  for (size_t limit = kFirstLimit; !ranges.empty(); limit = kMostDocuments) {
    const Batch batch =
        Find{{ranges.front().begin, ranges.back().end}, false, limit, false}.Run(space, send_);
    Keep(space, batch);
    const auto rest = std::ranges::partition_point(
        ranges, [&batch](const KeyRange& range) { return Covers(batch.covered, range); });
    const size_t done = rest - ranges.begin();
    ranges = ranges.subspan(done);
    if (done == 0 || batch.found.size() > done * kDocumentsPerRange) break;
  }
  return ranges;
}

// On a clustered collection $in reads all between its least and greatest id, and so does a sorted
// $or. An unsorted one that meets its limit tells nothing of any range.
void Fetcher::FetchEach(const Space& space, std::span<const KeyRange> ranges) const {
  const size_t limit = 2 * kDocumentsPerRange * ranges.size();
  Document filters = Document::Array();
  for (const KeyRange& range : ranges) filters.Push(FilterOf(range));
  const auto reply = std::make_shared<Reply>(send_({{"find", CollectionOf(space)},
                                                    {"filter", Document{{"$or", filters}}},
                                                    {"projection", WithoutLargeValues()},
                                                    {"limit", limit},
                                                    {"batchSize", limit},
                                                    {"singleBatch", true}}));
  size_t count = 0;
  std::string key;
  reply->documents().ForEach([&](const Element& document) {
    ++count;
    const std::string_view id = document["_id"].text();
    KeyOf(id, key);
    if (id < kAboveKeys) reply->found.push_back(reply->Decode(document, key));
  });
  if (count == limit || !reply->has_room(/*has_large_values=*/false)) return;
  std::ranges::sort(reply->found, {}, &Found::key);
  for (const KeyRange& range : ranges) Keep(space, {range, Within(reply->found, range), reply});
}

void Fetcher::Keep(const Space& space, const Batch& batch) const {
  const std::lock_guard lock(mutex_);
  if (held_.empty() || held_.back().reply != batch.reply) {
    held_.push_back({batch.reply, {}});
    held_bytes_ += batch.reply ? batch.reply->bytes() : 0;
  }
  const auto keep = [&](const KeyRange& part) {
    const Batch* const known = Covering(space, part.begin);
    if (part.empty() || (known != nullptr && Covers(known->covered, part))) return;
    // No kept batch may lie within another, or Covering() would miss the outer one.
    auto inner = kept_.lower_bound({space.id, part.begin});
    while (inner != kept_.end() && inner->first.first == space.id &&
           Covers(part, inner->second.covered))
      inner = kept_.erase(inner);
    kept_.emplace(held_.back().places.emplace_back(space.id, part.begin),
                  Batch{part, Within(batch.found, part), batch.reply});
  };
  std::string begin = batch.covered.begin;
  for (const Found& found : batch.found) {
    if (found.kind != Found::Kind::kLargeEntry) continue;
    keep({std::exchange(begin, KeyAfter(found.key)), std::string(found.key)});
  }
  keep({begin, batch.covered.end});

  for (; held_bytes_ > most_bytes_ && held_.size() > 1; held_.pop_front()) {
    const auto& [reply, places] = held_.front();
    held_bytes_ -= reply ? reply->bytes() : 0;
    for (const Place& place : places) {
      const auto kept = kept_.find(place);
      if (kept != kept_.end() && kept->second.reply == reply) kept_.erase(kept);
    }
  }
}

std::optional<Batch> Fetcher::Kept(const Space& space, std::string_view key) const {
  const std::lock_guard lock(mutex_);
  const Batch* const batch = Covering(space, key);
  return batch != nullptr ? std::optional(*batch) : std::nullopt;
}

const Batch* Fetcher::Covering(const Space& space, std::string_view key) const {
  const auto above = kept_.upper_bound({space.id, std::string(key)});
  if (above == kept_.begin()) return nullptr;
  const auto& [place, batch] = *std::prev(above);
  return place.first == space.id && batch.covered.EndsAfter(key) ? &batch : nullptr;
}

}  // namespace colonnade::mongo
