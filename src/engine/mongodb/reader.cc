#include "engine/mongodb/reader.h"

#include <fmt/core.h>

#include <utility>

#include "engine/mongodb/fetcher.h"
#include "engine/mongodb/keys.h"

namespace colonnade::mongo {
namespace {

[[noreturn]] void ThrowExpired(std::string_view cause) {
  throw Error(Code::kBadSnapshot,
              fmt::format("the read has outlasted its snapshot ({}). To read a large table row by "
                          "row, use DUMP TABLE ... LIVE or export --live, or scan again from the "
                          "last row that you have received",
                          cause));
}

class SnapshotReader final : public Fetcher {
 public:
  // It reads at the operationTime of `tick`.
  SnapshotReader(const Client& client, std::atomic<int64_t>& open, const Document& tick)
      : Fetcher([this](Document command) { return Read(std::move(command)); }, kKeptBytes),
        client_(client),
        open_(open),
        read_concern_{{"level", "snapshot"}, {"atClusterTime", tick["operationTime"]}} {
    ++open_;
  }
  ~SnapshotReader() override { --open_; }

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
  static constexpr size_t kKeptBytes = size_t{4} << 20;

  Document Read(Document command) const {
    command.Add("readConcern", read_concern_);
    try {
      Document reply = client_.Run(command);
      if (std::chrono::steady_clock::now() - start_ < kMaxSnapshotAge) return reply;
    } catch (const MongoError& error) {
      if (error.code() == Code::kBadSnapshot) ThrowExpired(error.detail());
      throw;
    }
    ThrowExpired(fmt::format("on a cluster it lasts {} minutes at most", kMaxSnapshotAge.count()));
  }

  const Client& client_;
  std::atomic<int64_t>& open_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const Document read_concern_;
};

}  // namespace

std::unique_ptr<SpaceReader> SnapshotSource::Take() {
  return std::make_unique<SnapshotReader>(client_, open_, slots_.Tick().get());
}

}  // namespace colonnade::mongo
