#include "protocols/bigtable/running_calls.h"

#include <grpcpp/server_context.h>

#include <utility>

#include "exec/task.h"

namespace colonnade::bigtable {

RunningCalls::Entry::Entry(RunningCalls& calls, grpc::ServerContext& context)
    : calls_(calls), context_(context) {
  const std::lock_guard lock(calls_.mutex_);
  place_ = calls_.entries_.insert(calls_.entries_.end(), this);
  if (calls_.is_stopping_) stop_.request_stop();
  if (std::exchange(calls_.is_asleep_, false)) calls_.has_calls_.notify_one();
}

RunningCalls::Entry::~Entry() {
  const std::lock_guard lock(calls_.mutex_);
  calls_.entries_.erase(place_);
}

void RunningCalls::Entry::Cancel() {
  stop_.request_stop();
  context_.TryCancel();
}

void RunningCalls::StopAll() {
  const std::lock_guard lock(mutex_);
  is_stopping_ = true;
  for (Entry* const entry : entries_) entry->stop_.request_stop();
}

void RunningCalls::Watch(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kRound(25);
  while (SleepFor(kRound, stop)) {
    std::unique_lock lock(mutex_);
    is_asleep_ = entries_.empty();
    has_calls_.wait(lock, stop, [this] { return !is_asleep_; });
    const Clock::time_point stalled_before = Clock::now() - idle_timeout_;
    for (Entry* const entry : entries_) {
      if (!std::exchange(entry->has_been_seen_, true)) continue;
      if (entry->context_.IsCancelled() || entry->sending_since_.load() < stalled_before)
        entry->Cancel();
    }
  }
}

}  // namespace colonnade::bigtable
