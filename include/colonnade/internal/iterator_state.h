#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>

#include "colonnade/load.h"

#pragma GCC visibility push(default)

namespace colonnade::internal {

// The part of BatchIteratorBase that does not depend on the row type: which of the contract's
// states an iterator is in. Kill() and kill_cause() may be called from any thread.
class IteratorState {
 public:
  // Throws unless the iterator may move. One plain read when it may.
  void Check() {
    if (flags_.load(std::memory_order_relaxed) != 0) CheckFlags();
  }
  // Whether a load is under way in an iterator that is neither killed nor closed.
  bool loading() const { return flags_ == kLoading && !load_.done(); }

  void StartLoading(Load load);
  void Fail(std::exception_ptr failure);
  // These two return whether the call was the first.
  bool Close() { return (flags_.fetch_or(kClosed) & kClosed) == 0; }
  bool Kill(std::exception_ptr cause);

  std::exception_ptr kill_cause() const;
  // The kill's cause, else the failure, else null.
  std::exception_ptr outcome() const;

 private:
  enum Flag : uint8_t { kLoading = 1, kFailed = 2, kClosed = 4, kKilled = 8 };

  void CheckFlags();

  std::atomic<uint8_t> flags_ = 0;
  Load load_ = Load::Succeeded();
  std::exception_ptr failure_;
  std::mutex kill_mutex_;
  std::exception_ptr kill_cause_;  // Never changes once kKilled is set.
};

// Returns the error for a call against the contract.
std::exception_ptr Misuse(const char* detail);

}  // namespace colonnade::internal

#pragma GCC visibility pop
