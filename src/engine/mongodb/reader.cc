#include "engine/mongodb/reader.h"

#include <fmt/core.h>

#include <utility>

#include "engine/mongodb/find.h"
#include "engine/mongodb/keys.h"
#include "engine/mongodb/mongo_peers.h"
#include "model/guid.h"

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

class SnapshotReader final : public SpaceReader {
 public:
  // It reads at the operationTime of `tick`.
  SnapshotReader(const Client& client, std::atomic<int64_t>& open, const Document& tick)
      : client_(client),
        open_(open),
        read_concern_{{"level", "snapshot"}, {"atClusterTime", tick["operationTime"]}} {
    ++open_;
  }
  ~SnapshotReader() override { --open_; }

  std::unique_ptr<Cursor> NewCursor(const Space& space, const KeyRange& range,
                                    CursorOptions options) const override {
    return NewBatchCursor(range, options.reverse, [this, space](const Find& find) {
      return find.Run(space, [this](Document command) { return Read(std::move(command)); });
    });
  }

  std::optional<std::string> Get(const Space& space, std::string_view key) const override {
    return ValueIn(Read(FindOne(space, key)));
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
    command.Add("readConcern", read_concern_);
    Document reply = client_.Run(command);
    if (std::chrono::steady_clock::now() - start_ < kMaxSnapshotAge) return reply;
    throw Error(Code::kBadSnapshot, fmt::format("a snapshot of a cluster lasts {} minutes at most",
                                                kMaxSnapshotAge.count()));
  }

  const Client& client_;
  std::atomic<int64_t>& open_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const Document read_concern_;
};

}  // namespace

// The document lies among the leases, where it counts as expired, and so is cleared away.
SnapshotSource::SnapshotSource(const Client& client)
    : client_(client),
      tick_{{"q", Document{{"_id", "tick/" + NewGuid()}}},
            {"u", Document{{"$inc", Document{{"n", 1}}}}},
            {"upsert", true}} {}

std::unique_ptr<SpaceReader> SnapshotSource::Take() {
  return std::make_unique<SnapshotReader>(client_, open_, Tick().get());
}

std::shared_future<Document> SnapshotSource::Tick() {
  std::unique_lock lock(mutex_);
  if (next_.valid()) return next_;
  std::packaged_task<Document()> write(
      [this] { return client_.Write({{"update", kLeases}, {"updates", Document::Array(tick_)}}); });
  std::shared_future<Document> reply = write.get_future();
  next_ = reply;
  if (const std::shared_future<Document> running = last_started_; running.valid()) {
    lock.unlock();
    running.wait();
    lock.lock();
  }
  last_started_ = std::exchange(next_, {});
  lock.unlock();
  write();
  return reply;
}

}  // namespace colonnade::mongo
