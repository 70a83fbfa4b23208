#pragma once

#include <exception>
#include <functional>
#include <memory>

namespace colonnade {

// The future of one BatchIterator::LoadNextBatch(). Copies share one outcome. Thread-safe.
class Load {
 public:
  static Load Succeeded();
  static Load Failed(std::exception_ptr cause);

  bool done() const;
  // Blocks until the load is done, and throws its failure.
  void Wait() const;
  // Calls `callback` once with the failure, or null: at once if the load is done, else on the
  // thread that completes it.
  void OnDone(std::function<void(std::exception_ptr)> callback) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace colonnade
