#include "engine/mongodb/reader.h"

#include <fmt/core.h>

#include "engine/engine.h"
#include "engine/mongodb/find.h"
#include "engine/mongodb/keys.h"

namespace colonnade::mongo {
namespace {

Document FindOne(const Space& space, std::string_view key) {
  return {{"find", CollectionOf(space)},
          {"filter", Document{{"_id", IdOf(key)}}},
          {"limit", 1},
          {"singleBatch", true}};
}

std::optional<std::string> ValueIn(const Document& reply) {
  const Element value = reply["cursor.firstBatch.0.v"];
  return value.exists() ? std::optional<std::string>(value.binary()) : std::nullopt;
}

// A router that has been idle would pick a time before the commits made through others. So the time
// comes from a majority read of the database's primary shard, which takes part in every commit.
// That read fetches the head of the catalog, which nearly every snapshot is asked for.
class SnapshotReader final : public SpaceReader {
 public:
  SnapshotReader(const Client& client, std::atomic<int64_t>& open)
      : client_(client),
        open_(open),
        first_read_(client.Run(FromMajority(FindOne(kCatalogSpace, kCatalogHead)))) {
    ++open_;
  }
  ~SnapshotReader() override { --open_; }

  std::unique_ptr<Cursor> NewCursor(const Space& space, const KeyRange& range,
                                    CursorOptions options) const override {
    return NewBatchCursor(range, options.reverse, [this, space](const Find& find) {
      return find.Parse(Read(find.Command(space)));
    });
  }

  std::optional<std::string> Get(const Space& space, std::string_view key) const override {
    return space == kCatalogSpace && key == kCatalogHead ? ValueIn(first_read_)
                                                         : ValueIn(Read(FindOne(space, key)));
  }

  // MongoDB keeps no sizes of ranges, so this counts entries, up to a point.
  uint64_t EstimateBytes(const Space& space, const KeyRange& range) const override {
    constexpr int kMostCounted = 50'000;
    constexpr uint64_t kBytesPerEntry = 16;
    return kBytesPerEntry * client_
                                .Run({{"count", CollectionOf(space)},
                                      {"query", FilterOf(range)},
                                      {"limit", kMostCounted}})["n"]
                                .integer();
  }

 private:
  Document Read(Document command) const {
    command.Add("readConcern",
                Document{{"level", "snapshot"}, {"atClusterTime", first_read_["operationTime"]}});
    Document reply = client_.Run(command);
    if (std::chrono::steady_clock::now() - start_ < kMaxSnapshotAge) return reply;
    throw Error(Code::kBadSnapshot, fmt::format("a snapshot of a cluster lasts {} minutes at most",
                                                kMaxSnapshotAge.count()));
  }

  const Client& client_;
  std::atomic<int64_t>& open_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const Document first_read_;
};

}  // namespace

std::unique_ptr<SpaceReader> TakeSnapshot(const Client& client, std::atomic<int64_t>& open) {
  return std::make_unique<SnapshotReader>(client, open);
}

}  // namespace colonnade::mongo
