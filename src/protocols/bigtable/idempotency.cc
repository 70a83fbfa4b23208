#include "protocols/bigtable/idempotency.h"

#include <absl/hash/hash.h>

#include <cassert>
#include <functional>

#include "colonnade/error.h"

namespace colonnade::bigtable {
namespace {

constexpr std::chrono::minutes kLifetime(15);
constexpr size_t kMaxTokens = 500'000;

}  // namespace

// Two unrelated hashes make 128 bits, in which no two writes meet by chance.
IdempotencyTokens::Key IdempotencyTokens::KeyOf(std::string_view table_id, std::string_view row,
                                                std::string_view token) {
  const std::hash<std::string_view> hash;
  return {absl::HashOf(table_id, row, token), absl::HashOf(hash(table_id), hash(row), hash(token))};
}

bool IdempotencyTokens::Begin(const Key& key, Clock::time_point now) {
  const std::lock_guard lock(mutex_);
  while (!ended_.empty() &&
         (ended_.size() >= kMaxTokens || now - ended_.front().second > kLifetime)) {
    outcomes_.erase(ended_.front().first);
    ended_.pop_front();
  }
  const auto [entry, is_new] = outcomes_.try_emplace(key, Outcome::kUnderWay);
  if (is_new || entry->second == Outcome::kApplied) return is_new;
  if (entry->second == Outcome::kUnderWay)
    throw Error(Code::kUnavailable, "a write with this idempotency token is under way: try again");
  throw Error(Code::kCommitUnknown, "a write with this idempotency token may have been applied");
}

void IdempotencyTokens::End(const Key& key, Outcome outcome, Clock::time_point now) {
  assert(outcome != Outcome::kUnderWay);
  const std::lock_guard lock(mutex_);
  if (outcome == Outcome::kNotApplied) {
    outcomes_.erase(key);
    return;
  }
  outcomes_[key] = outcome;
  ended_.emplace_back(key, now);
}

}  // namespace colonnade::bigtable
