#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <utility>

#pragma GCC visibility push(default)

namespace colonnade {

// The future of one BatchIterator::LoadNextBatch(). Copies share one outcome. Thread-safe.
class Load {
 public:
  static Load Succeeded() { return Load(nullptr); }
  static Load Failed(std::exception_ptr cause);
  // Runs `work` on the process's bounded thread pool, and fails with what it throws. `work` is
  // destroyed before the load is done. It may block, and may wait for other loads.
  static Load Run(std::function<void()> work);

  bool done() const;
  // Returns why the load failed: null if it succeeded, or is not done.
  std::exception_ptr failure() const;

  // Blocks until the load is done, and throws its failure. Work that the pool has not started yet
  // runs on the calling thread instead, so waiting cannot deadlock however busy the pool is.
  void Wait() const;
  // The same without throwing.
  void WaitUntilDone() const noexcept;

  // Calls `callback` once with the failure, or null: at once if the load is done, else on the
  // thread that completes it. It must not throw. A consumer that loads again from its callback
  // should loop while done() holds, or a run of loads that complete at once grows the stack.
  void OnDone(std::function<void(std::exception_ptr)> callback) const;

 private:
  friend class LoadPromise;
  class State;

  explicit Load(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;  // Null in a load that succeeded at once.
};

// Completes a load from outside the pool, such as from an event loop. Thread-safe.
class LoadPromise {
 public:
  LoadPromise();
  LoadPromise(const LoadPromise&) = delete;
  LoadPromise& operator=(const LoadPromise&) = delete;
  // Fails the load with kCancelled if nothing has completed it.
  ~LoadPromise();

  Load load() const { return load_; }
  // Without a failure the load succeeds. Only the first call acts.
  void Complete(std::exception_ptr failure = nullptr) noexcept;

 private:
  const Load load_;
};

}  // namespace colonnade

#pragma GCC visibility pop
