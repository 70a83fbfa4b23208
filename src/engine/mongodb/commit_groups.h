#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "engine/engine.h"

namespace colonnade::mongo {

// One call of Engine::TransactAcross(), and how far it has come.
struct Job {
  std::span<const RowClaim> claims;
  absl::FunctionRef<void(EngineTransaction&)> body;

  bool has_ended = false;           // It has committed, or has failed for good.
  std::exception_ptr failure = {};  // Why it has failed for good.
  // Its body has thrown an error, on a snapshot that may have lacked acknowledged commits.
  bool needs_second_look = false;
};

// Gathers the small transactions that concurrent threads have for one shard, so that they share one
// of MongoDB's. Most of a small commit's cost does not depend on its size. Thread-safe.
class CommitGroups {
 public:
  // Adds a job to the group that is forming, and returns once that has been tried. The first to
  // join waits for the group before, and then calls `run` with all jobs. REQUIRES: `run` does not
  // throw.
  void Join(Job& job, absl::FunctionRef<void(std::span<Job* const>)> run);

 private:
  using Clock = std::chrono::steady_clock;

  struct Group {
    std::vector<Job*> jobs;
    bool has_run = false;
    std::condition_variable changed;  // For its leader: a job has joined, or a group has ended.
    std::condition_variable ended;
  };

  std::mutex mutex_;
  std::shared_ptr<Group> forming_;
  size_t running_ = 0;
  // The writers of a group that has just ended are likely to be back at once. So the next waits for
  // this many jobs, until then at most.
  size_t awaited_ = 0;
  Clock::time_point awaited_until_;
};

}  // namespace colonnade::mongo
