// A snapshot needs a time, which takes a round trip to every shard. One row can do without. It is
// read by one linearizable aggregation, whose stages run one after another:
//
//   the row's head, the wanted ranges, the head again, a slot
//
// Being linearizable, it sees every acknowledged commit, and a deposed primary cannot answer it. It
// is no snapshot, but every commit stamps the head, so if the stamp is the same both times then the
// row has stood still in between. The slot shows that the spaces are still the table's.

#include "engine/mongodb/row_read.h"

#include <algorithm>
#include <vector>

#include "engine/mongodb/fetcher.h"
#include "engine/mongodb/keys.h"

namespace colonnade::mongo {
namespace {

// A range with so many documents is left to a snapshot.
constexpr size_t kMostDocuments = 256;

using Part = std::pair<Space, KeyRange>;

// Returns what to read, in order. The first part starts with the head, and the last is the head.
std::vector<Part> PartsOf(const RowRequest& request, const KeyRange& head) {
  std::vector<Part> parts = {{request.row_space, head}};
  for (const auto& [space, keys] : request.keys) {
    if (space.id != request.row_space.id || keys.begin > head.begin) {
      parts.emplace_back(space, keys);
    } else {
      parts.front().second = Union({parts.front().second, keys}).front();
    }
  }
  parts.emplace_back(request.row_space, head);
  return parts;
}

// Returns the stages that read a part. They mark each document with the part's place.
Document StagesOf(const Part& part, size_t place) {
  Document projection = WithoutLargeValues();
  projection.Add("part", Document{{"$literal", place}});
  return Document::Array(Document{{"$match", FilterOf(part.second)}},
                         Document{{"$sort", Document{{"_id", 1}}}},
                         Document{{"$limit", kMostDocuments}}, Document{{"$project", projection}});
}

Document CommandOf(const std::vector<Part>& parts, const Slot& slot) {
  Document pipeline = StagesOf(parts.front(), 0);
  const auto append = [&pipeline](std::string_view collection, const Document& stages) {
    pipeline.Push(Document{{"$unionWith", Document{{"coll", collection}, {"pipeline", stages}}}});
  };
  for (size_t place = 1; place < parts.size(); ++place)
    append(CollectionOf(parts[place].first), StagesOf(parts[place], place));
  append(kSlots, Document::Array(Document{{"$match", slot.Filter()}}));
  return {{"aggregate", CollectionOf(parts.front().first)},
          {"pipeline", pipeline},
          {"cursor", Document{{"batchSize", (parts.size() + 1) * kMostDocuments}}},
          {"readConcern", Document{{"level", "linearizable"}}}};
}

// What the reply has.
struct Outcome {
  std::vector<Batch> batches = {};  // One for each part.
  bool is_whole = true;             // No document and no value has been left out.
  bool has_slot = false;
};

Outcome Decode(const std::vector<Part>& parts, const std::shared_ptr<Reply>& reply) {
  Outcome outcome;
  std::vector<size_t> returned(parts.size());
  std::vector<size_t> kept(parts.size());
  std::string key;
  reply->documents().ForEach([&](const Element& document) {
    outcome.has_slot = !document["part"].exists();
    if (outcome.has_slot) return;
    const size_t place = document["part"].integer();
    outcome.is_whole &= ++returned.at(place) < kMostDocuments;
    const std::string_view id = document["_id"].text();
    KeyOf(id, key);
    // As in Find::Run(), a reply may go beyond the bounds.
    if (id >= kAboveKeys || !parts[place].second.Contains(key)) return;
    ++kept[place];
    reply->found.push_back(reply->Decode(document, key));
    outcome.is_whole &= reply->found.back().kind != Found::Kind::kLargeEntry;
  });
  std::span<const Found> rest = reply->found;
  for (size_t place = 0; place < parts.size(); ++place) {
    outcome.batches.push_back({parts[place].second, rest.first(kept[place]), reply});
    rest = rest.subspan(kept[place]);
  }
  return outcome;
}

// A row without a head is empty. If it has none either time and yet has documents, it has been made
// and deleted in between.
bool HasStoodStill(const std::vector<Batch>& batches, const KeyRange& head) {
  const std::span<const Found> before = Within(batches.front().found, head);
  const std::span<const Found> after = batches.back().found;
  if (before.empty()) return batches.front().reply->found.empty();
  return !after.empty() && before.front().guard->stamp == after.front().guard->stamp;
}

}  // namespace

std::unique_ptr<SpaceReader> ReadRow(const Client& client, Routing& routing, Slots& slots,
                                     const RowRequest& request) try {
  const KeyRange head{HeadOf(request.row), KeyAfter(HeadOf(request.row))};
  const Routing::Owner owner = routing.OwnerOf(CollectionOf(request.row_space), IdOf(head.begin));
  // On a set of one member a linearizable read waits for the journal's periodic flush, for 100 ms.
  if (!owner.has_replicas || request.row.starts_with(kNamePrefix)) return nullptr;
  const std::string range = slots.RangeOn(owner.name);
  const Slot slot = slots.ForReads(range);
  if (slot.revision != request.catalog_revision) return nullptr;

  const std::vector<Part> parts = PartsOf(request, head);
  const Outcome outcome =
      Decode(parts, std::make_shared<Reply>(client.RunOnce(CommandOf(parts, slot))));
  if (!outcome.has_slot) slots.NoteRevoked(range, slot);
  if (!outcome.has_slot || !outcome.is_whole || !HasStoodStill(outcome.batches, head))
    return nullptr;
  auto reader = std::make_unique<Fetcher>(
      [](const Document& /*command*/) -> Document {
        throw Error(Code::kInvalidOperation, "a read of a row has gone beyond what it asked for");
      },
      SIZE_MAX);
  for (size_t place = 0; place + 1 < parts.size(); ++place)
    reader->Keep(parts[place].first, outcome.batches[place]);
  return reader;
} catch (const MongoError&) {
  return nullptr;  // A snapshot waits out a failover, or reports what is wrong.
}

}  // namespace colonnade::mongo
