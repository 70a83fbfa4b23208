#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <vector>

#include "colonnade/batch_iterator.h"
#include "colonnade/error.h"

namespace colonnade::test {

// Makes the sources beneath an iterator that is under test, and watches what is done to them.
class Rig {
 public:
  enum class Loads : uint8_t {
    kInline,
    kOnPool,
    kStuck,  // Until a kill or a close.
  };

  struct Setup {
    std::vector<size_t> batch_sizes = {2};  // Used in turn, again and again.
    Loads loads = Loads::kInline;
    int fail_at = -1;  // Counting the rows and the loads of all sources.
  };

  static constexpr Code kInjectedFailure = Code::kCorruption;

  explicit Rig(Setup setup) : setup_(std::move(setup)) {}

  // It can rewind.
  BatchIteratorPtr<int> Source(std::vector<int> rows);

  bool has_failed() const { return setup_.fail_at >= 0 && events_ > setup_.fail_at; }
  // How often each source has been closed.
  std::vector<int> closes() const;

 private:
  class Dealer;
  class CloseCounter;

  void CountEvent();

  const Setup setup_;
  std::atomic<int> events_ = 0;
  mutable std::mutex mutex_;
  std::deque<std::atomic<int>> closes_;
};

}  // namespace colonnade::test
