#include "engine/rocksdb/store_env.h"

#include <pthread.h>
#include <rocksdb/system_clock.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <list>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace colonnade::rocks {
namespace {

std::atomic<int> open_stores = 0;
bool has_inherited_timer = false;

// Runs jobs in order, on threads that start as they are needed. Thread-safe.
class JobQueue {
 public:
  struct Job {
    void (*run)(void*) = nullptr;
    void (*cancel)(void*) = nullptr;  // May be null.
    void* argument = nullptr;
    void* tag = nullptr;
  };

  int max_threads() const {
    const std::lock_guard lock(mutex_);
    return max_threads_;
  }

  JobCounts counts() const {
    const std::lock_guard lock(mutex_);
    return counts_;
  }

  void WaitUntilIdle() {
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [this] { return counts_.ended == counts_.scheduled; });
  }

  void AllowThreads(int count) {
    const std::lock_guard lock(mutex_);
    max_threads_ = std::max(max_threads_, count);
  }

  void Add(const Job& job) {
    const std::lock_guard lock(mutex_);
    if (jobs_.size() >= idle_threads_ && std::ssize(threads_) < std::max(max_threads_, 1)) {
      threads_.emplace_back([this](const std::stop_token& stop) { Work(stop); });
    }
    jobs_.push_back(job);
    ++counts_.scheduled;
    added_.notify_one();
  }

  // Cancels the jobs with this tag that have not started, and returns their number.
  int Cancel(const void* tag) {
    std::vector<Job> cancelled;
    {
      const std::lock_guard lock(mutex_);
      const auto has_tag = [tag](const Job& job) { return job.tag == tag; };
      std::ranges::copy_if(jobs_, std::back_inserter(cancelled), has_tag);
      counts_.ended += jobs_.remove_if(has_tag);
      ended_.notify_all();
    }
    for (const Job& job : cancelled) {
      if (job.cancel != nullptr) job.cancel(job.argument);
    }
    return static_cast<int>(cancelled.size());
  }

 private:
  void Work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    for (;;) {
      ++idle_threads_;
      if (!added_.wait(lock, stop, [this] { return !jobs_.empty(); })) return;
      --idle_threads_;
      const Job job = jobs_.front();
      jobs_.pop_front();
      lock.unlock();
      job.run(job.argument);
      lock.lock();
      ++counts_.ended;
      ended_.notify_all();
    }
  }

  mutable std::mutex mutex_;
  std::condition_variable_any added_;
  std::condition_variable ended_;
  std::list<Job> jobs_;
  JobCounts counts_;
  int max_threads_ = 0;
  size_t idle_threads_ = 0;
  std::vector<std::jthread> threads_;
};

class QueueingEnv final : public StoreEnv {
 public:
  explicit QueueingEnv(std::shared_ptr<rocksdb::FileSystem> files)
      : StoreEnv(rocksdb::NewCompositeEnv(files)) {
    // A wrapper would otherwise reach these through its own, older interface.
    file_system_ = std::move(files);
    system_clock_ = rocksdb::SystemClock::Default();
    ++open_stores;
  }
  ~QueueingEnv() override { --open_stores; }

  const char* Name() const override { return "colonnade.StoreEnv"; }

  JobCounts flushes() const override { return queues_.at(Priority::HIGH).counts(); }
  void WaitUntilIdle() override {
    for (JobQueue& queue : queues_) queue.WaitUntilIdle();
  }

  void Schedule(void (*run)(void*), void* argument, Priority priority, void* tag,
                void (*cancel)(void*)) override {
    queues_.at(priority).Add({run, cancel, argument, tag});
  }
  int UnSchedule(void* tag, Priority priority) override { return queues_.at(priority).Cancel(tag); }

  int GetBackgroundThreads(Priority priority) override {
    return queues_.at(priority).max_threads();
  }
  void IncBackgroundThreadsIfNeeded(int count, Priority priority) override {
    queues_.at(priority).AllowThreads(count);
  }
  int ReserveThreads(int /*count*/, Priority /*priority*/) override { return 0; }
  int ReleaseThreads(int /*count*/, Priority /*priority*/) override { return 0; }

 private:
  std::array<JobQueue, Priority::TOTAL> queues_;
};

}  // namespace

std::unique_ptr<StoreEnv> NewStoreEnv(std::shared_ptr<rocksdb::FileSystem> files) {
  return std::make_unique<QueueingEnv>(std::move(files));
}

void LetChildrenExit() {
  static std::once_flag once;
  std::call_once(once, [] {
    ::pthread_atfork(nullptr, nullptr, [] { has_inherited_timer = open_stores != 0; });
    const auto exit_early = [](int status, void* /*argument*/) {
      if (!has_inherited_timer) return;
      std::cout.flush();
      std::fflush(nullptr);
      ::_exit(status);
    };
    ::on_exit(exit_early, nullptr);
  });
}

}  // namespace colonnade::rocks
