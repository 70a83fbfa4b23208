#include "exec/task.h"

#include <condition_variable>
#include <mutex>

#include <vector>

#include "colonnade/error.h"

namespace colonnade {

void RunInParallel(size_t count, const std::function<void(size_t)>& work) {
  if (count == 0) return;
  std::vector<Task> others(count - 1);
  for (size_t index = 1; index < count; ++index) {
    others[index - 1].Start([&work, index] { work(index); });
  }
  work(0);
  for (Task& task : others) task.Wait();
}

bool SleepFor(std::chrono::nanoseconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

void ThrowIfStopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Error(Code::kCancelled, "the query was killed");
}

}  // namespace colonnade
