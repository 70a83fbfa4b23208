#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "engine/engine.h"

// A new space lies on one server, which would take a whole load while the others stand idle. These
// divide it before it is filled.
namespace colonnade {

// An even sample of the keys that a space is about to get. Not thread-safe.
class KeySample {
 public:
  void Add(std::string_view key);
  // Calls Engine::Spread(), unless too few keys have been added to be worth it.
  void Spread(Engine& engine, const Space& space) const;

 private:
  std::vector<std::string> keys_;
  size_t seen_ = 0;
  std::minstd_rand random_{std::random_device()()};
};

// Returns whether a space lies on more than one server.
bool IsSpread(Engine& engine, const Space& space);
// Divides a new space as the one is that it will replace, if that lies on several servers.
void SpreadLike(Engine& engine, const Space& old, const Space& successor);

}  // namespace colonnade
