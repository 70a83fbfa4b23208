#include "console/job.h"

#include <chrono>
#include <utility>

#include "exec/task.h"

namespace colonnade::console {

Job::Job(std::function<void(Job&)> work) : thread_(&Job::Run, this, std::move(work)) {}

void Job::Run(std::function<void(Job&)> work) {
  Json error;
  try {
    std::exchange(work, nullptr)(*this);
  } catch (const std::exception& failure) {
    error = JsonOf(AsError(failure));
  }
  const std::lock_guard lock(mutex_);
  error_ = std::move(error);
  has_ended_ = true;
  changed_.notify_all();
}

void Job::Send(Json event) {
  const std::lock_guard lock(mutex_);
  events_.push_back(std::move(event));
  changed_.notify_all();
}

void Job::Deliver(Json event) {
  constexpr std::chrono::minutes kPatience(10);
  Send(std::move(event));
  std::unique_lock lock(mutex_);
  const bool is_taken = changed_.wait_for(lock, stop(), kPatience, [&] { return events_.empty(); });
  ThrowIfStopped(stop());
  if (is_taken) return;
  throw Error(Code::kTimeout, "the result was not read for ten minutes: run the statement again");
}

void Job::Report(Json progress) {
  const std::lock_guard lock(mutex_);
  progress_ = std::move(progress);
}

Json Job::Take() {
  constexpr std::chrono::milliseconds kLongestWait(200);
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, kLongestWait, [&] { return has_ended_ || !events_.empty(); });
  changed_.notify_all();
  return {{"events", std::exchange(events_, Json::array())},
          {"progress", progress_},
          {"has_ended", has_ended_},
          {"error", error_}};
}

}  // namespace colonnade::console
