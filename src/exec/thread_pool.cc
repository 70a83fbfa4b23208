#include "exec/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <iterator>
#include <thread>
#include <utility>

namespace colonnade {

ThreadPool& ThreadPool::Shared() {
  // Jobs also wait for disks and sockets, hence more threads than cores. The pool is never
  // destroyed, so that a database in a static variable can still use it while the process exits.
  // A child of fork() has none of its threads, and may find its mutex locked, so it gets a new one.
  static ThreadPool* pool = [] {
    ::pthread_atfork(nullptr, nullptr, [] { pool = new ThreadPool(pool->max_threads()); });
    return new ThreadPool(std::max(8U, 2 * std::thread::hardware_concurrency()));
  }();
  return *pool;
}

void ThreadPool::Submit(std::shared_ptr<Job> job) {
  {
    const std::lock_guard lock(mutex_);
    if (queue_.size() >= idle_threads_ && threads_ < max_threads_) {
      std::thread(&ThreadPool::Work, this).detach();
      ++threads_;
    }
    queue_.push_back(std::move(job));
  }
  submitted_.notify_one();
}

bool ThreadPool::Withdraw(const Job* job) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(queue_.rbegin(), queue_.rend(),
                                  [job](const auto& queued) { return queued.get() == job; });
  if (found == queue_.rend()) return false;
  queue_.erase(std::next(found).base());
  return true;
}

void ThreadPool::Work() {
  for (;;) Take()->Run();
}

std::shared_ptr<ThreadPool::Job> ThreadPool::Take() {
  std::unique_lock lock(mutex_);
  ++idle_threads_;
  submitted_.wait(lock, [this] { return !queue_.empty(); });
  --idle_threads_;
  std::shared_ptr<Job> job = std::move(queue_.front());
  queue_.pop_front();
  return job;
}

}  // namespace colonnade
