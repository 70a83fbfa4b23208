#include "engine/mongodb/routing.h"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "exec/log.h"

namespace colonnade::mongo {
namespace {

using namespace std::chrono_literals;

constexpr auto kCheckInterval = 5s;
constexpr auto kNoPatience = 0s;

// Returns the shards that match a filter, by name.
std::map<std::string, Routing::Owner, std::less<>> ReadShards(const Client& client,
                                                              const Document& filter) {
  std::map<std::string, Routing::Owner, std::less<>> shards;
  client.FindAll(
      "config", "shards", filter,
      [&](const Element& shard) {
        const std::string name(shard["_id"].text());
        shards[name] = {name, shard["host"].text().find(',') != std::string_view::npos};
      },
      kNoPatience);
  return shards;
}

Document FindFirst(const Client& client, std::string_view collection, const Document& filter,
                   const Document& sort = {}) {
  return client.RunOnce(FromMajority({{"find", collection},
                                      {"filter", filter},
                                      {"sort", sort},
                                      {"limit", 1},
                                      {"singleBatch", true}}),
                        "config");
}

}  // namespace

Routing::Owner Routing::OwnerOf(std::string_view collection, std::string_view id) {
  if (only_) return *only_;
  const std::shared_ptr<const Chunks> chunks = ChunksOf(collection);
  const auto above = chunks->owners.upper_bound(id);
  return above == chunks->owners.begin() ? Owner() : std::prev(above)->second;
}

std::shared_ptr<const Routing::Chunks> Routing::ChunksOf(std::string_view collection) {
  std::unique_lock lock(mutex_);
  Copy& copy = copies_[std::string(collection)];
  const auto now = std::chrono::steady_clock::now();
  std::shared_ptr<const Chunks> chunks = copy.chunks;
  if (now < copy.next_check) return chunks;
  copy.next_check = now + kCheckInterval;  // The other threads go on with the old copy.
  lock.unlock();
  try {
    chunks = Load(collection, chunks);
  } catch (const MongoError&) {
    return chunks;
  }
  lock.lock();
  return copy.chunks = chunks;
}

std::shared_ptr<const Routing::Chunks> Routing::Load(std::string_view collection,
                                                     std::shared_ptr<const Chunks> known) const {
  const Document sharded = FindFirst(client_, "collections", {{"_id", NameOf(collection)}});
  const Element uuid = sharded["cursor.firstBatch.0.uuid"];
  const auto chunks = std::make_shared<Chunks>();
  if (!uuid.exists()) {
    const Document database = FindFirst(client_, "databases", {{"_id", client_.database()}});
    chunks->owners[""] =
        ReadShards(client_, {})[std::string(database["cursor.firstBatch.0.primary"].text())];
    return chunks;
  }
  chunks->version = FindFirst(client_, "chunks", {{"uuid", uuid}},
                              {{"lastmod", -1}})["cursor.firstBatch.0.lastmod"]
                        .timestamp();
  if (chunks->version == known->version) return known;
  auto shards = ReadShards(client_, {});
  client_.FindAll(
      "config", "chunks", {{"uuid", uuid}},
      [&](const Element& chunk) {
        chunks->owners[std::string(chunk["min"]["_id"].text())] =
            shards[std::string(chunk["shard"].text())];
      },
      kNoPatience);
  return chunks;
}

void Routing::Shard(std::string_view collection) const {
  if (only_) return;
  client_.Run({{"shardCollection", NameOf(collection)}, {"key", Document{{"_id", 1}}}}, "admin");
}

void Routing::Move(std::string_view collection, std::string_view min, std::string_view max,
                   std::string_view shard) {
  constexpr int kMostMilliseconds = 10'000;
  try {
    Shard(collection);
    client_.RunOnce({{"moveRange", NameOf(collection)},
                     {"min", Document{{"_id", min}}},
                     {"max", max.empty() ? Document{{"_id", MaxKey()}} : Document{{"_id", max}}},
                     {"toShard", shard},
                     {"maxTimeMS", kMostMilliseconds}},
                    "admin");
  } catch (const MongoError& error) {
    LogInfo(fmt::format("a part of {} has not moved to the shard {}: {}", collection, shard,
                        error.detail()));
  }
  Distrust(collection);
}

void Routing::Spread(std::string_view collection, std::span<const std::string> sample) {
  constexpr int kMostDocuments = 1000;
  if (only_ || sample.empty()) return;
  Distrust(collection);
  const std::shared_ptr<const Chunks> chunks = ChunksOf(collection);
  if (chunks->owners.size() != 1) return;
  try {
    auto others = ReadShards(client_, {{"draining", Document{{"$ne", true}}}});
    others.erase(chunks->owners.begin()->second.name);
    if (others.empty() ||
        client_.RunOnce({{"count", collection}, {"limit", kMostDocuments}})["n"].integer() ==
            kMostDocuments)
      return;
    // Each shard in turn takes the top of what is left.
    std::string_view max;
    for (size_t part = others.size(); const auto& [name, shard] : others) {
      const std::string_view min = sample[part-- * sample.size() / (others.size() + 1)];
      if (min != max) Move(collection, min, std::exchange(max, min), name);
    }
  } catch (const MongoError& error) {
    LogInfo(fmt::format("{} is left to the balancer: {}", collection, error.detail()));
  }
}

void Routing::Distrust(std::string_view collection) {
  const std::lock_guard lock(mutex_);
  copies_[std::string(collection)].next_check = {};
}

std::string Routing::NameOf(std::string_view collection) const {
  return fmt::format("{}.{}", client_.database(), collection);
}

}  // namespace colonnade::mongo
