#include "protocols/bigtable/call_threads.h"

#include <system_error>
#include <utility>

namespace colonnade::bigtable {

CallThreads::~CallThreads() {
  std::unique_lock lock(mutex_);
  is_ending_ = true;
  lock.unlock();
  for (Worker& worker : workers_) {
    worker.has_work.notify_one();
    worker.thread.join();
  }
}

bool CallThreads::TryRun(std::function<void()> work, std::function<void()> then) {
  std::unique_lock lock(mutex_);
  if (idle_.empty()) {
    if (workers_.size() == most_) return false;
    Worker& added = workers_.emplace_back();
    try {
      added.thread = std::thread(&CallThreads::Serve, this, std::ref(added));
    } catch (const std::system_error&) {
      workers_.pop_back();
      return false;
    }
    idle_.push_back(&added);
  }
  Worker& worker = *idle_.back();
  idle_.pop_back();
  worker.work = std::move(work);
  worker.then = std::move(then);
  lock.unlock();
  worker.has_work.notify_one();
  return true;
}

void CallThreads::Serve(Worker& worker) {
  while (true) {
    std::unique_lock lock(mutex_);
    worker.has_work.wait(lock, [&] { return worker.work || is_ending_; });
    if (!worker.work) return;
    const std::function<void()> work = std::exchange(worker.work, nullptr);
    const std::function<void()> then = std::exchange(worker.then, nullptr);
    lock.unlock();
    work();
    lock.lock();
    idle_.push_back(&worker);
    lock.unlock();
    then();
  }
}

}  // namespace colonnade::bigtable
