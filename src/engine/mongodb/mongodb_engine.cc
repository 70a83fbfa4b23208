#include "engine/mongodb/mongodb_engine.h"

#include <algorithm>
#include <cassert>
#include <filesystem>

#include "engine/mongodb/chunks.h"
#include "engine/mongodb/committer.h"
#include "engine/mongodb/keys.h"
#include "engine/mongodb/mongo_peers.h"
#include "engine/mongodb/reader.h"
#include "engine/mongodb/row_read.h"
#include "engine/mongodb/setup.h"
#include "model/ordered_bytes.h"

namespace colonnade::mongo {
namespace {

class MongoDbEngine final : public Engine {
 public:
  MongoDbEngine(const std::string& uri, const Options& options)
      : client_(uri),
        routing_(client_, CheckDeployment(client_)),
        id_(Enter(client_)),
        timestamps_{options.clock},
        peers_(JoinPeers(client_, slots_, id_, [this] { DropOldSpaces(); })) {}

  void RaiseFormat() override {}  // Enter() has.
  bool LacksGuards() override { return mongo::LacksGuards(client_); }
  void NoteGuardsAreWhole() override { mongo::NoteGuardsAreWhole(client_); }

  void CreateSpace(const Space& space) override {
    CreateClustered(client_, CollectionOf(space));
    routing_.Shard(CollectionOf(space));
  }

  // A snapshot would find a dropped collection empty, so it stays until none can be left.
  void DropSpace(const Space& space) override {
    const Document note{{"q", Document{{"_id", CollectionOf(space)}}},
                        {"u", Document{{"$currentDate", Document{{"at", true}}}}},
                        {"upsert", true}};
    client_.Write({{"update", kDropped}, {"updates", Document::Array(note)}});
  }

  std::unique_ptr<SpaceReader> TakeSnapshot() override { return snapshots_.Take(); }

  std::unique_ptr<SpaceReader> ReadRow(const RowRequest& request) override {
    return mongo::ReadRow(client_, routing_, slots_, request);
  }

  Timestamp EstimateTimestamp() override {
    return std::max(timestamps_.clock(), timestamps_.last + 1);
  }

  void TransactAcross(std::span<const RowClaim> claims, Durability /*durability*/,
                      absl::FunctionRef<void(EngineTransaction&)> body) override {
    committer_.Run(claims, body);
  }

  // Every commit is durable, and MongoDB looks after its own files.
  void Sync() override {}
  void Flush(const Space& /*space*/) override {}
  void Compact(const Space& /*space*/, std::stop_token /*stop*/) override {}

  std::vector<Shard> Shards(const Space& space) override { return ShardsOf(client_, space); }

  // The borders lie between rows.
  void Spread(const Space& space, std::span<const std::string> sample) override {
    std::vector<std::string> ids;
    for (const std::string_view key : sample) ids.push_back(IdOf(key.substr(0, PartSize(key))));
    std::ranges::sort(ids);
    routing_.Spread(CollectionOf(space), ids);
  }

  std::string scratch_directory() const override { return std::filesystem::temp_directory_path(); }

  // A transaction has a minute, and an overwrite or a delete takes about a third of a millisecond.
  EngineLimits limits() const override {
    return {.commit_bytes = size_t{2} << 20,
            .commit_rows = 512,
            .commits_in_flight = 4,
            .erased_keys = 4096,
            .cell_bytes = kMaxEntryBytes - (size_t{3} << 20),
            .atomic_rows = 10'000,
            .transaction_age = std::chrono::minutes(4)};
  }

  EngineUsage Usage() override {
    return {.snapshots = snapshots_.open_count(),
            .disk_bytes = client_.Run({{"dbStats", 1}})["totalSize"].integer(),
            .warning = timestamps_.Warning()};
  }

  BackupInfo Backup(const std::string& /*directory*/, const BackupOptions& /*options*/) override {
    throw Error(Code::kNotImplemented,
                "a cluster is backed up with MongoDB's tools: see docs/recovery.md");
  }

  FileReport VerifyFiles(std::stop_token /*stop*/) override {
    throw Error(Code::kNotImplemented,
                "the files of a cluster are checked with MongoDB's validate command");
  }

  const SpaceReader* latest() const override { return nullptr; }
  Peers* peers() override { return peers_.get(); }

 private:
  void DropOldSpaces() const {
    const Document long_ago{
        {"$subtract",
         Document::Array("$$NOW", std::chrono::milliseconds(2 * kMaxSnapshotAge).count())}};
    client_.FindAll(nullptr, kDropped,
                    {{"$expr", Document{{"$lt", Document::Array("$at", long_ago)}}}},
                    [this](const Element& old) {
                      client_.Write({{"drop", old["_id"]}});
                      client_.Write(Delete(kDropped, {{"_id", old["_id"]}}));
                    });
  }

  const Client client_;
  Routing routing_;
  const int64_t id_;
  Slots slots_{client_, routing_};
  TimestampSource timestamps_;
  SnapshotSource snapshots_{client_, slots_};
  Committer committer_{client_, routing_, slots_, timestamps_};
  const std::unique_ptr<Peers> peers_;
};

}  // namespace
}  // namespace colonnade::mongo

std::unique_ptr<colonnade::Engine> colonnade::OpenMongoDbEngine(const std::string& uri,
                                                                const Options& options) {
  assert(options.clock != nullptr);
  return std::make_unique<mongo::MongoDbEngine>(uri, options);
}
