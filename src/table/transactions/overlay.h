#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <forward_list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "engine/engine.h"

namespace colonnade {

// A snapshot of the engine with writes on top that only this object has. Its readers are snapshots
// in turn, so a statement that writes while it reads does not meet its own rows. Thread-safe.
class Overlay : public std::enable_shared_from_this<Overlay> {
 public:
  explicit Overlay(std::unique_ptr<SpaceReader> snapshot) : snapshot_(std::move(snapshot)) {}

  // What lies beneath the writes.
  const SpaceReader& snapshot() const { return *snapshot_; }
  // Returns the spaces with the writes so far, and without any later ones.
  std::unique_ptr<SpaceReader> NewReader() const;

  // Runs `body` as Engine::Transact() would, and adds all of its writes or none. It draws
  // timestamps from `next_timestamp`. Calls must not overlap.
  void Transact(Timestamp& next_timestamp, absl::FunctionRef<void(EngineTransaction&)> body);

  // Returns about how much memory the writes take.
  size_t bytes() const;

 private:
  class Reader;
  class MergingCursor;
  class Stage;

  // What a key has held since the Transact() of that number. Without a value it is erased.
  struct Version {
    uint64_t since = 0;
    std::optional<std::string> value = {};
  };
  using History = std::forward_list<Version>;  // The latest is first.
  using Entries = std::map<std::string, History, std::less<>>;

  // Returns the version that a reader of that age sees, or null. REQUIRES: `mutex_` is held.
  static const Version* VersionAt(const History& history, uint64_t age);

  const std::unique_ptr<SpaceReader> snapshot_;
  // Nothing is ever removed, so readers may keep iterators and views, and lock only to move.
  mutable std::mutex mutex_;
  std::map<uint32_t, Entries> spaces_;
  uint64_t age_ = 0;  // The number of the last Transact().
  size_t bytes_ = 0;
};

}  // namespace colonnade
