#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>

#include "colonnade/cell.h"

namespace colonnade::test {

// A clock that moves only when told to. Thread-safe.
class ManualClock {
 public:
  Timestamp now() const { return *now_; }
  void Advance(std::chrono::nanoseconds step) { *now_ += step.count(); }
  // For Options::clock. It may outlive this object.
  std::function<Timestamp()> reader() const {
    return [now = now_] { return now->load(); };
  }

 private:
  std::shared_ptr<std::atomic<Timestamp>> now_ =
      std::make_shared<std::atomic<Timestamp>>(1'700'000'000'000'000'000);
};

}  // namespace colonnade::test
