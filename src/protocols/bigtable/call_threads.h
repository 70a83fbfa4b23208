#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

namespace colonnade::bigtable {

// Gives each running call a thread, since calls wait for syncs and for their clients. Threads start
// as they are needed, and are kept. The one that ended a call last gets the next, since its memory
// is still in the processor's cache. Thread-safe.
class CallThreads {
 public:
  explicit CallThreads(size_t most) : most_(most) {}
  CallThreads(const CallThreads&) = delete;
  CallThreads& operator=(const CallThreads&) = delete;
  // Waits for the work that is running.
  ~CallThreads();

  // Starts `work` and then `then`, neither of which may throw. Returns false if the most are
  // running, or the system has no more threads. The thread counts as free before `then`, so that
  // what `then` causes elsewhere finds it so.
  bool TryRun(std::function<void()> work, std::function<void()> then);

 private:
  struct Worker {
    std::function<void()> work;
    std::function<void()> then;
    std::condition_variable has_work;
    std::thread thread;
  };

  void Serve(Worker& worker);

  const size_t most_;
  std::mutex mutex_;
  std::list<Worker> workers_;
  std::vector<Worker*> idle_;
  bool is_ending_ = false;
};

}  // namespace colonnade::bigtable
