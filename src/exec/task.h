#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <stop_token>
#include <utility>

#include "colonnade/load.h"

namespace colonnade {

// Work on the shared pool that cannot outlive this object, so it may refer to the owner's members
// if it is declared after them. Not thread-safe.
class Task {
 public:
  Task() = default;
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task() { Settle(); }

  // Starts `work` on the pool, after a Wait() for the previous work.
  void Start(std::function<void()> work) {
    Wait();
    load_ = Load::Run(std::move(work));
  }

  bool done() const { return load_.done(); }
  // Waits for the work, and throws its failure, once. Work that the pool has not started runs on
  // this thread.
  void Wait() { std::exchange(load_, Load::Succeeded()).Wait(); }
  // Waits, and drops a failure that Wait() has not reported.
  void Settle() { std::exchange(load_, Load::Succeeded()).WaitUntilDone(); }

 private:
  Load load_ = Load::Succeeded();
};

// Calls `work(0)` to `work(count - 1)` on this thread and on the pool. Once all have ended, throws
// the failure of the first that failed.
void RunInParallel(size_t count, const std::function<void(size_t)>& work);

// Sleeps for `time` and returns true, or returns false as soon as a stop is requested.
bool SleepFor(std::chrono::nanoseconds time, const std::stop_token& stop);

// Throws kCancelled if a stop has been requested.
void ThrowIfStopped(const std::stop_token& stop);

}  // namespace colonnade
