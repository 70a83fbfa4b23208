#include "engine/mongodb/claimed_snapshot.h"

#include <algorithm>

#include "engine/mongodb/keys.h"
#include "model/ordered_bytes.h"

namespace colonnade::mongo {
namespace {

constexpr size_t kKeptBytes = size_t{32} << 20;

// On a clustered collection $in reads all between its least and greatest id.
Document AnyOf(std::span<const std::string> ids) {
  Document ranges = Document::Array();
  for (const std::string& id : ids)
    ranges.Push(Document{{"_id", Document{{"$gte", id}, {"$lte", id}}}});
  return {{"$or", ranges}};
}

// Calls `visit` with the ids, so many at a time that a command and its reply have room for them.
void InPortions(std::span<const std::string> ids,
                absl::FunctionRef<void(std::span<const std::string>)> visit) {
  constexpr size_t kMostBytes = size_t{1} << 20;
  constexpr size_t kBytesPerGuard = 1024;
  while (!ids.empty()) {
    size_t count = 0;
    for (size_t bytes = 0; count < ids.size() && bytes < kMostBytes; ++count)
      bytes += ids[count].size() + kBytesPerGuard;
    visit(ids.first(count));
    ids = ids.subspan(count);
  }
}

}  // namespace

ClaimedSnapshot::ClaimedSnapshot(Session& session, std::span<const RowClaim> claims,
                                 GuardReading reading)
    : Fetcher([&session](const Document& command) { return session.Run(command); }, kKeptBytes),
      session_(session) {
  // Each is by the id of the space that has the guards.
  std::map<uint32_t, std::vector<KeyRange>> rows;
  std::map<uint32_t, std::vector<std::string>> unread;
  std::map<uint32_t, std::vector<std::string>> seized;
  for (const RowClaim& claim : claims) {
    for (const std::string_view row : claim.rows) {
      const auto [space, id] = PlaceOf(claim, row);
      if (reading == GuardReading::kSeize) seized[space].push_back(id);
      if (HasHead(claim, row)) {
        rows[space].push_back(KeyRange::Prefix(EncodePart(row)));
      } else {
        unread[space].push_back(id);
      }
    }
  }
  for (const auto& [space, ids] : seized) Seize({space}, ids);

  std::vector<KeyRange> all;
  for (auto& [space, ranges] : rows) {
    std::ranges::sort(ranges, {}, &KeyRange::begin);
    all.insert(all.end(), ranges.begin(), ranges.end());
    if (reading != GuardReading::kAssumeNew) {
      ReadRows({space}, ranges, unread[space]);
      continue;
    }
    for (const KeyRange& range : ranges) Keep({space}, {range});
  }
  for (const auto& [space, ids] : unread) ReadGuards({space}, ids);
  Expect(all);
}

std::optional<Guard> ClaimedSnapshot::GuardOf(const RowClaim& claim, std::string_view row) const {
  if (guards_.empty()) return std::nullopt;
  const auto stored = guards_.find(PlaceOf(claim, row));
  return stored != guards_.end() ? std::optional(stored->second) : std::nullopt;
}

ClaimedSnapshot::Place ClaimedSnapshot::PlaceOf(const RowClaim& claim, std::string_view row) {
  if (HasHead(claim, row)) return {claim.row_space.value().id, IdOf(HeadOf(row))};
  return {claim.home.id, IdOfName(row)};
}

void ClaimedSnapshot::ReadRows(const Space& space, std::span<const KeyRange> rows,
                               std::vector<std::string>& unread) {
  FetchTogether(space, rows);
  for (const KeyRange& row : rows) {
    const std::string head = KeyAfter(row.begin);
    const std::optional<Batch> known = Kept(space, head);
    if (!known) {
      unread.push_back(IdOf(head));
      continue;
    }
    const KeyRange only_head{head, KeyAfter(head)};
    for (const Found& found : Within(known->found, only_head)) {
      guards_[{space.id, IdOf(head)}] = *found.guard;
      has_old_heads_ = true;
    }
  }
}

void ClaimedSnapshot::ReadGuards(const Space& space, std::span<const std::string> ids) {
  InPortions(ids, [&](std::span<const std::string> some) {
    const Document reply = session_.Run({{"find", CollectionOf(space)},
                                         {"filter", AnyOf(some)},
                                         {"projection", Document{{"v", 0}}},
                                         {"batchSize", INT32_MAX},
                                         {"singleBatch", true}});
    reply["cursor.firstBatch"].ForEach([&](const Element& document) {
      const std::string_view id = document["_id"].text();
      guards_[{space.id, std::string(id)}] = Guard::In(document);
      has_old_heads_ |= id < kAboveKeys;
    });
  });
}

void ClaimedSnapshot::Seize(const Space& space, std::span<const std::string> ids) {
  InPortions(ids, [&](std::span<const std::string> some) {
    const Document stamp{{"q", AnyOf(some)},
                         {"u", Document{{"$set", Document{{"n", NewStamp()}}}}},
                         {"multi", true}};
    session_.Run({{"update", CollectionOf(space)}, {"updates", Document::Array(stamp)}});
  });
}

}  // namespace colonnade::mongo
