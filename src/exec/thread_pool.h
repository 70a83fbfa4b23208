#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>

namespace colonnade {

// The threads that run every load and background task of the process. They start as they are
// needed, up to a bound. Unlike a library's pool it gives back a job that has not started, which
// lets a waiter run it: that is what makes nested waits safe. Thread-safe.
class ThreadPool {
 public:
  class Job {
   public:
    virtual ~Job() = default;
    virtual void Run() noexcept = 0;
  };

  static ThreadPool& Shared();

  size_t max_threads() const { return max_threads_; }

  void Submit(std::shared_ptr<Job> job);
  // Takes a job out of the queue. False if it is not there, because a thread has taken it.
  bool Withdraw(const Job* job);

 private:
  explicit ThreadPool(size_t max_threads) : max_threads_(max_threads) {}

  [[noreturn]] void Work();
  std::shared_ptr<Job> Take();

  const size_t max_threads_;
  std::mutex mutex_;
  std::condition_variable submitted_;
  std::deque<std::shared_ptr<Job>> queue_;
  size_t threads_ = 0;
  size_t idle_threads_ = 0;
};

}  // namespace colonnade
