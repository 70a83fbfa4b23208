#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <stop_token>

namespace colonnade {

// Wakes those who wait for something to happen again. Thread-safe.
class Signal {
 public:
  // Returns how often it has happened.
  uint64_t count() const {
    const std::lock_guard lock(mutex_);
    return count_;
  }

  void Notify() {
    {
      const std::lock_guard lock(mutex_);
      ++count_;
    }
    notified_.notify_all();
  }

  // Returns once count() is above `seen`, the time has passed, or a stop is requested.
  void Wait(uint64_t seen, std::chrono::nanoseconds time, const std::stop_token& stop) const {
    std::unique_lock lock(mutex_);
    notified_.wait_for(lock, stop, time, [&] { return count_ > seen; });
  }

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable_any notified_;
  uint64_t count_ = 0;
};

}  // namespace colonnade
