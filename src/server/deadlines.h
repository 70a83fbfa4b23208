#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

namespace colonnade::server {

// One thread that requests stops when their times come. Thread-safe.
class Deadlines {
 public:
  using Clock = std::chrono::steady_clock;

 private:
  // The number keeps equal times apart.
  using Key = std::pair<Clock::time_point, uint64_t>;

 public:
  // Requests `stop` at `due`, unless this object has been destroyed by then.
  class Timer {
   public:
    Timer(Deadlines& deadlines, Clock::time_point due, std::stop_source stop);
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer();

   private:
    Deadlines& deadlines_;
    Key key_;
  };

 private:
  void Run(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<Key, std::stop_source> pending_;
  uint64_t timers_made_ = 0;
  // When the thread will next look. Most timers end early and are due later than this, so they come
  // and go without waking it.
  Clock::time_point wake_time_ = Clock::time_point::max();
  std::jthread thread_{[this](const std::stop_token& stop) { Run(stop); }};
};

}  // namespace colonnade::server
