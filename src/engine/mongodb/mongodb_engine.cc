#include "engine/mongodb/mongodb_engine.h"

#include <fmt/core.h>

#include <cassert>
#include <filesystem>
#include <list>
#include <mutex>
#include <set>

#include "engine/mongodb/chunks.h"
#include "engine/mongodb/keys.h"
#include "engine/mongodb/mongo_peers.h"
#include "engine/mongodb/reader.h"
#include "engine/mongodb/transaction.h"
#include "engine/row_locks.h"

namespace colonnade::mongo {
namespace {

// Its one document has the format's version, and counts the processes that have joined.
constexpr std::string_view kAbout = "colonnade";
constexpr std::string_view kDropped = "dropped";

// Returns whether the deployment is sharded.
bool CheckDeployment(const Client& client) {
  constexpr int kWireVersionOf5 = 13;
  const Document hello = client.RunOnce({{"isMaster", 1}});
  const bool is_sharded = hello["msg"].text() == "isdbgrid";
  if (!is_sharded && !hello["setName"].exists()) {
    throw Error(Code::kInvalidArgument,
                fmt::format("MongoDB at {} is a standalone server, which has no transactions: use "
                            "a replica set or a sharded cluster",
                            client.hosts()));
  }
  if (hello["maxWireVersion"].integer() <= kWireVersionOf5) {
    throw Error(
        Code::kInvalidArgument,
        fmt::format("MongoDB at {} is too old to have clustered collections", client.hosts()));
  }
  return is_sharded;
}

void CreateClustered(const Client& client, std::string_view name) {
  Unless(kNamespaceExists, [&] {
    client.Write({{"create", name},
                  {"clusteredIndex", Document{{"key", Document{{"_id", 1}}}, {"unique", true}}}});
  });
}

// Sets the database up if need be, and returns an id for this process.
int64_t Enter(const Client& client) {
  std::set<std::string, std::less<>> present;
  client
      .Run({{"listCollections", 1},
            {"nameOnly", true},
            {"cursor", Document{{"batchSize", INT32_MAX}}}})["cursor.firstBatch"]
      .ForEach([&](const Element& collection) { present.emplace(collection["name"].text()); });
  if (!present.empty() && !present.contains(kAbout)) {
    throw Error(
        Code::kNotADatabase,
        fmt::format("the MongoDB database {} holds something else, such as the collection {}",
                    client.database(), *present.begin()));
  }
  client.FindAll(
      nullptr, kAbout, {{"format", Document{{"$gt", kFormatVersion}}}}, [](const Element& about) {
        throw Error(Code::kNewerFormat,
                    fmt::format("the database has format {}, and this release reads up to {}",
                                about["format"].integer(), kFormatVersion));
      });
  const std::string catalog = CollectionOf(kCatalogSpace);
  for (const std::string_view name :
       {kAbout, kSlots, kLeases, kMail, kDropped, std::string_view(catalog)}) {
    if (!present.contains(name)) CreateClustered(client, name);
  }
  const Document count{{"$inc", Document{{"joined", 1}}},
                       {"$setOnInsert", Document{{"format", kFirstFormatVersion}}}};
  return client
      .Write({{"findAndModify", kAbout},
              {"query", Document{{"_id", "about"}}},
              {"update", count},
              {"upsert", true},
              {"new", true}})["value.joined"]
      .integer();
}

class MongoDbEngine final : public Engine {
 public:
  MongoDbEngine(const std::string& uri, const Options& options)
      : client_(uri),
        is_sharded_(CheckDeployment(client_)),
        timestamps_{options.clock},
        peers_(JoinPeers(client_, Enter(client_), [this] { DropOldSpaces(); })) {}

  void RaiseFormat() override {
    client_.Write({{"findAndModify", kAbout},
                   {"query", Document{{"_id", "about"}}},
                   {"update", Document{{"$max", Document{{"format", kFormatVersion}}}}}});
  }

  void CreateSpace(const Space& space) override {
    CreateClustered(client_, CollectionOf(space));
    if (is_sharded_) {
      client_.Run({{"shardCollection", client_.database() + "." + CollectionOf(space)},
                   {"key", Document{{"_id", 1}}}},
                  "admin");
    }
  }

  // A snapshot would find a dropped collection empty, so it stays until none can be left.
  void DropSpace(const Space& space) override {
    const Document note{{"q", Document{{"_id", CollectionOf(space)}}},
                        {"u", Document{{"$currentDate", Document{{"at", true}}}}},
                        {"upsert", true}};
    client_.Write({{"update", kDropped}, {"updates", Document::Array(note)}});
  }

  std::unique_ptr<SpaceReader> TakeSnapshot() override { return snapshots_.Take(); }

  Timestamp EstimateTimestamp() override {
    return std::max(timestamps_.clock(), timestamps_.last + 1);
  }

  void TransactAcross(std::span<const RowClaim> claims, Durability /*durability*/,
                      absl::FunctionRef<void(EngineTransaction&)> body) override {
    // The threads of one process queue for a row, which is far cheaper than conflicting on it.
    std::list<RowLocks::Holder> rows;
    for (const RowClaim& claim : claims) rows.emplace_back(locks_.Of(claim.table), claim.rows);
    SessionPool::Ticket ticket(sessions_);
    std::set<uint32_t> duplicates;  // The spaces in which an insert has met its key.
    bool has_lost = false;
    for (Backoff backoff;;) {
      uint32_t space = 0;
      std::optional<MongoTransaction> transaction;
      try {
        transaction.emplace(ticket.session(), claims, timestamps_, /*seizes=*/has_lost);
        body(*transaction);
        transaction->Commit(
            [&](uint32_t id) {
              return duplicates.contains(id) || (transaction->has_old_rows() && IsOverwritten(id));
            },
            space);
        return ticket.Keep();
      } catch (const MongoError& error) {
        if (transaction) transaction->ReturnTimestamps();
        const bool is_duplicate = error.server_code() == kDuplicateKey;
        if (is_duplicate && duplicates.insert(space).second) {
          NoteOverwritten(space);
          continue;
        }
        if (error.kind() == MongoError::Kind::kPermanent && !is_duplicate) throw;
        has_lost = true;
        // With no reply, the cluster is away. With one, something holds the rows.
        if (!backoff.Wait(error.server_code() == 0 ? Backoff::kForFailover
                                                   : Backoff::kForConflicts))
          throw;
      } catch (const Error& error) {
        if (error.code() == Code::kCommitUnknown) throw;
        if (transaction) transaction->ReturnTimestamps();
        ticket.Keep();
        throw;
      }
    }
  }

  // Every commit is durable, and MongoDB looks after its own files.
  void Sync() override {}
  void Flush(const Space& /*space*/) override {}
  void Compact(const Space& /*space*/, std::stop_token /*stop*/) override {}

  std::vector<Shard> Shards(const Space& space) override { return ShardsOf(client_, space); }
  std::string scratch_directory() const override { return std::filesystem::temp_directory_path(); }

  // A transaction has a minute, and an overwrite or a delete takes about a third of a millisecond.
  EngineLimits limits() const override {
    return {.commit_bytes = size_t{2} << 20,
            .commit_rows = 256,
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
  bool IsOverwritten(uint32_t space) {
    const std::lock_guard lock(mutex_);
    return overwritten_.contains(space);
  }

  void NoteOverwritten(uint32_t space) {
    const std::lock_guard lock(mutex_);
    overwritten_.insert(space);
  }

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
  const bool is_sharded_;
  TimestampSource timestamps_;
  SnapshotSource snapshots_{client_};
  TableLocks locks_;
  SessionPool sessions_{client_};
  std::mutex mutex_;
  std::set<uint32_t> overwritten_;  // Spaces whose puts into old rows are likely to replace keys.
  const std::unique_ptr<Peers> peers_;
};

}  // namespace
}  // namespace colonnade::mongo

std::unique_ptr<colonnade::Engine> colonnade::OpenMongoDbEngine(const std::string& uri,
                                                                const Options& options) {
  assert(options.clock != nullptr);
  return std::make_unique<mongo::MongoDbEngine>(uri, options);
}
