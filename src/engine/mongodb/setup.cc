#include "engine/mongodb/setup.h"

#include <fmt/core.h>

#include <set>

#include "engine/engine.h"
#include "engine/mongodb/keys.h"
#include "engine/mongodb/mongo_peers.h"
#include "model/text.h"

namespace colonnade::mongo {
namespace {

// Its one document has the format's version, and counts the processes that have joined.
constexpr std::string_view kAbout = "colonnade";

// Returns the version of the format, or 0 for a new database.
int64_t ReadFormat(const Client& client) {
  int64_t format = 0;
  client.FindAll(nullptr, kAbout, {},
                 [&format](const Element& about) { format = about["format"].integer(); });
  return format;
}

// Updates that document, and returns it as "value".
Document UpdateAbout(const Client& client, const Document& update) {
  return client.Write({{"findAndModify", kAbout},
                       {"query", Document{{"_id", "about"}}},
                       {"update", update},
                       {"upsert", true},
                       {"new", true}});
}

// The first release keeps its guards elsewhere, so its commits would not conflict with ours.
void RefuseBesideFirstRelease(const Client& client) {
  const std::vector<Peers::Peer> peers = LivePeers(client);
  // A process of this release raises the format before it joins.
  if (peers.empty() || ReadFormat(client) != kFirstFormatVersion) return;
  throw Error(Code::kUnavailable,
              fmt::format("a process of Colonnade 0.1.0 on {} has the database open: stop them all "
                          "before the upgrade, and give one that was killed 10 seconds",
                          Quoted(peers.front().host)));
}

// A process of the first release that was only paused may still wake up. It commits nothing without
// a slot, and the ids of its slots have no slash.
void ShutOutFirstRelease(const Client& client) {
  const Document ours{{"_id", Document{{"$regex", "^/"}}}};
  client.Write({{"collMod", kSlots}, {"validator", ours}});
  client.Run(ToMajority(Delete(kSlots, {{"$nor", Document::Array(ours)}})), nullptr,
             Backoff::kForConflicts);
}

}  // namespace

std::optional<Routing::Owner> CheckDeployment(const Client& client) {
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
  if (is_sharded) return std::nullopt;
  return Routing::Owner{.has_replicas = hello["hosts.1"].exists()};
}

void CreateClustered(const Client& client, std::string_view name) {
  Unless(kNamespaceExists, [&] {
    client.Write({{"create", name},
                  {"clusteredIndex", Document{{"key", Document{{"_id", 1}}}, {"unique", true}}}});
  });
}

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
  const int64_t format = ReadFormat(client);
  if (format > kFormatVersion) {
    throw Error(Code::kNewerFormat,
                fmt::format("the database has format {}, and this release reads up to {}", format,
                            kFormatVersion));
  }
  if (format == kFirstFormatVersion) RefuseBesideFirstRelease(client);
  const std::string catalog = CollectionOf(kCatalogSpace);
  for (const std::string_view name :
       {kAbout, kSlots, kLeases, kMail, kDropped, std::string_view(catalog)}) {
    if (!present.contains(name)) CreateClustered(client, name);
  }
  const Document about = UpdateAbout(client, {{"$inc", Document{{"joined", 1}}},
                                              {"$max", Document{{"format", kFormatVersion}}},
                                              {"$setOnInsert", Document{{"guarded", true}}}});
  if (!about["value.guarded"].exists()) ShutOutFirstRelease(client);
  return about["value.joined"].integer();
}

bool LacksGuards(const Client& client) {
  bool lacks = true;
  client.FindAll(nullptr, kAbout, {{"guarded", true}},
                 [&lacks](const Element& /*about*/) { lacks = false; });
  return lacks;
}

void NoteGuardsAreWhole(const Client& client) {
  UpdateAbout(client, {{"$set", Document{{"guarded", true}}}});
}

}  // namespace colonnade::mongo
