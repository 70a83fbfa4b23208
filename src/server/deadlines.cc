#include "server/deadlines.h"

namespace colonnade::server {

Deadlines::Timer::Timer(Deadlines& deadlines, Clock::time_point due, std::stop_source stop)
    : deadlines_(deadlines) {
  const std::lock_guard lock(deadlines_.mutex_);
  key_ = {due, deadlines_.timers_made_++};
  deadlines_.pending_.emplace(key_, std::move(stop));
  if (due >= deadlines_.wake_time_) return;
  deadlines_.wake_time_ = due;
  deadlines_.changed_.notify_one();
}

Deadlines::Timer::~Timer() {
  const std::lock_guard lock(deadlines_.mutex_);
  deadlines_.pending_.erase(key_);
}

void Deadlines::Run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const Clock::time_point earliest =
        pending_.empty() ? Clock::time_point::max() : pending_.begin()->first.first;
    if (earliest > Clock::now()) {
      wake_time_ = earliest;
      changed_.wait_until(lock, stop, earliest, [&] { return wake_time_ < earliest; });
      continue;
    }
    std::stop_source due = std::move(pending_.extract(pending_.begin()).mapped());
    lock.unlock();  // The stop's callbacks run here, and may take a while.
    due.request_stop();
    lock.lock();
  }
}

}  // namespace colonnade::server
