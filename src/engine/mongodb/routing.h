#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "engine/mongodb/client.h"

namespace colonnade::mongo {

// A recent copy of where the chunks are, and the moving of empty ones. MongoDB routes every command
// for itself, so a copy that is out of date, or cannot be had, only costs time. Thread-safe.
class Routing {
 public:
  // A shard. Without sharding, or where nothing is known, it has no name.
  struct Owner {
    std::string name = {};
    bool has_replicas = false;  // Whether its replica set has more than one member.
  };

  // `only` is the replica set of a deployment that is not sharded.
  Routing(const Client& client, std::optional<Owner> only)
      : client_(client), only_(std::move(only)) {}

  // Returns the shard that has a document, or would have it.
  Owner OwnerOf(std::string_view collection, std::string_view id);

  // Shards a collection by range of _id, if the deployment is sharded. It may be repeated.
  void Shard(std::string_view collection) const;
  // Shards a collection if need be, and tries to move its ids from `min` up to `max`. An empty
  // `max` is unbounded. REQUIRES: they are in one chunk.
  void Move(std::string_view collection, std::string_view min, std::string_view max,
            std::string_view shard);
  // Implements Engine::Spread(), given the sample's ids in order.
  void Spread(std::string_view collection, std::span<const std::string> sample);

 private:
  // The chunks of one collection.
  struct Chunks {
    uint64_t version = 0;                                   // That of the newest.
    std::map<std::string, Owner, std::less<>> owners = {};  // By least id.
  };
  struct Copy {
    std::shared_ptr<const Chunks> chunks = std::make_shared<Chunks>();
    std::chrono::steady_clock::time_point next_check = {};
  };

  // Returns a collection's chunks, and first checks them if they are due.
  std::shared_ptr<const Chunks> ChunksOf(std::string_view collection);
  // Returns the stored chunks, or `known` if those are still the same.
  std::shared_ptr<const Chunks> Load(std::string_view collection,
                                     std::shared_ptr<const Chunks> known) const;
  // Has the next call check a collection's chunks.
  void Distrust(std::string_view collection);
  std::string NameOf(std::string_view collection) const;

  const Client& client_;
  const std::optional<Owner> only_;
  std::mutex mutex_;
  std::map<std::string, Copy, std::less<>> copies_;  // By collection.
};

}  // namespace colonnade::mongo
