#include "table/maintenance/spreading.h"

#include <algorithm>

#include "model/ordered_bytes.h"

namespace colonnade {
namespace {

constexpr size_t kSampleSize = 1000;

// Returns the shards of a space, or none if one server has them all.
std::vector<Shard> ShardsIfSpread(Engine& engine, const Space& space) {
  if (engine.peers() == nullptr) return {};
  std::vector<Shard> shards = engine.Shards(space);
  if (std::ranges::count(shards, shards.front().server, &Shard::server) == std::ssize(shards))
    return {};
  return shards;
}

}  // namespace

void KeySample::Add(std::string_view key) {
  constexpr size_t kMostBytes = 1024;
  if (PartSize(key.substr(0, kMostBytes)) == 0) return;  // Its row is too long to be a border.
  const size_t place = seen_ < kSampleSize ? seen_ : random_() % (seen_ + 1);
  ++seen_;
  if (place >= kSampleSize) return;
  keys_.resize(std::max(keys_.size(), place + 1));
  keys_[place] = key.substr(0, kMostBytes);
}

void KeySample::Spread(Engine& engine, const Space& space) const {
  if (keys_.size() == kSampleSize) engine.Spread(space, keys_);
}

bool IsSpread(Engine& engine, const Space& space) { return !ShardsIfSpread(engine, space).empty(); }

void SpreadLike(Engine& engine, const Space& old, const Space& successor) {
  std::vector<std::string> borders;
  for (const Shard& shard : ShardsIfSpread(engine, old))
    borders.push_back(EncodePart(shard.first_row));
  engine.Spread(successor, borders);
}

}  // namespace colonnade
