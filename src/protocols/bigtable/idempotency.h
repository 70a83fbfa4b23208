#pragma once

#include <absl/container/flat_hash_map.h>

#include <chrono>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string_view>
#include <utility>

namespace colonnade::bigtable {

// The tokens of recent writes to aggregates, so that one which a client repeats counts once. They
// are kept for 15 minutes, or until half a million newer ones have come. Thread-safe.
class IdempotencyTokens {
 public:
  using Clock = std::chrono::steady_clock;
  using Key = std::pair<uint64_t, uint64_t>;

  enum class Outcome : uint8_t { kUnderWay, kApplied, kNotApplied, kUnknown };

  static Key KeyOf(std::string_view table_id, std::string_view row, std::string_view token);

  // Returns false if the write has been applied already. Otherwise the caller is to apply it, and
  // then to call End(). Throws kUnavailable while another caller is at it, and kCommitUnknown if
  // nobody knows how that ended.
  bool Begin(const Key& key, Clock::time_point now = Clock::now());
  void End(const Key& key, Outcome outcome, Clock::time_point now = Clock::now());

 private:
  std::mutex mutex_;
  absl::flat_hash_map<Key, Outcome> outcomes_;
  std::deque<std::pair<Key, Clock::time_point>> ended_;  // The oldest first.
};

}  // namespace colonnade::bigtable
