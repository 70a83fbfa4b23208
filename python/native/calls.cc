#include "calls.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <thread>
#include <utility>

namespace colonnade::python {
namespace {

using namespace std::chrono_literals;

// A flag that one thread raises and another takes. The wait for it starts without sleeping, since
// waking a thread takes longer than a short query does.
class Handoff {
 public:
  void Raise() {
    const std::lock_guard lock(mutex_);
    is_raised_ = true;
    raised_.notify_one();
  }

  // Returns false if it has not been raised in time.
  bool Take(std::chrono::milliseconds patience) {
    const auto end_of_spin = std::chrono::steady_clock::now() + 100us;
    while (!is_raised_ && std::chrono::steady_clock::now() < end_of_spin) std::this_thread::yield();
    if (is_raised_.exchange(false)) return true;
    std::unique_lock lock(mutex_);
    return raised_.wait_for(lock, patience, [this] { return is_raised_.exchange(false); });
  }

 private:
  std::mutex mutex_;
  std::condition_variable raised_;
  std::atomic<bool> is_raised_ = false;
};

// The thread that works for Python's main thread, which alone can run signal handlers, and so has
// to stay free for them. It lasts as long as its process.
class Deputy {
 public:
  // Returns the one of this process. REQUIRES: this is the main thread.
  static Deputy& Get() {
    static Deputy* deputy = nullptr;
    if (deputy == nullptr || deputy->owner_.is_inherited()) deputy = new Deputy();
    return *deputy;
  }

  // It is so while a signal handler calls the library.
  bool is_busy() const { return work_ != nullptr; }

  void Run(const std::stop_source& stop, const std::function<void()>& work) {
    work_ = &work;
    started_.Raise();
    std::exception_ptr interruption;
    while (!Unlocked([this] { return ended_.Take(50ms); })) {
      if (interruption || PyErr_CheckSignals() == 0) continue;
      interruption = std::make_exception_ptr(nb::python_error());
      std::stop_source(stop).request_stop();
    }
    work_ = nullptr;
    const std::exception_ptr failure = std::exchange(failure_, nullptr);
    if (interruption || failure) std::rethrow_exception(interruption ? interruption : failure);
  }

 private:
  Deputy() { std::thread(&Deputy::Serve, this).detach(); }

  [[noreturn]] void Serve() {
    while (true) {
      if (!started_.Take(1h)) continue;
      try {
        (*work_)();
      } catch (...) {
        failure_ = std::current_exception();
      }
      ended_.Raise();
    }
  }

  const ProcessOwner owner_;
  Handoff started_;
  Handoff ended_;
  const std::function<void()>* work_ = nullptr;
  std::exception_ptr failure_;
};

}  // namespace

void RunInterruptibly(const std::stop_source& stop, const std::function<void()>& work) {
  const bool is_main_thread = gettid() == getpid();
  if (!is_main_thread || Deputy::Get().is_busy()) return Unlocked(work);
  Deputy::Get().Run(stop, work);
}

}  // namespace colonnade::python
