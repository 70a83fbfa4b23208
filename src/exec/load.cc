#include "colonnade/load.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "colonnade/error.h"
#include "colonnade/internal/process_owner.h"
#include "exec/thread_pool.h"

namespace colonnade {

class Load::State final : public ThreadPool::Job {
 public:
  using Callback = std::function<void(std::exception_ptr)>;

  explicit State(std::function<void()> work = nullptr) : work_(std::move(work)) {}

  bool done() const { return done_; }
  std::exception_ptr failure() const { return done_ ? failure_ : nullptr; }

  void Run() noexcept override {
    std::exception_ptr failure;
    try {
      std::exchange(work_, nullptr)();
    } catch (...) {
      failure = std::current_exception();
    }
    Complete(std::move(failure));
  }

  void Complete(std::exception_ptr failure) noexcept {
    std::unique_lock lock(mutex_);
    if (done_) return;
    failure_ = std::move(failure);
    done_ = true;
    const std::vector<Callback> callbacks = std::move(callbacks_);
    lock.unlock();
    completed_.notify_all();
    for (const Callback& callback : callbacks) callback(failure_);
  }

  void Wait() {
    try {
      owner_.Check();
    } catch (const Error&) {
      // The thread that was to complete it is the parent's, and may have had the mutex.
      failure_ = std::current_exception();
      done_ = true;
      return;
    }
    if (ThreadPool::Shared().Withdraw(this)) Run();
    std::unique_lock lock(mutex_);
    completed_.wait(lock, [this] { return done(); });
  }

  // Keeps the callback for later, unless the load is done.
  bool Defer(Callback& callback) {
    const std::lock_guard lock(mutex_);
    if (done_) return false;
    callbacks_.push_back(std::move(callback));
    return true;
  }

 private:
  const ProcessOwner owner_;
  std::function<void()> work_;
  std::mutex mutex_;
  std::condition_variable completed_;
  std::atomic<bool> done_ = false;
  std::exception_ptr failure_;  // Never changes once done_ is set.
  std::vector<Callback> callbacks_;
};

Load Load::Failed(std::exception_ptr cause) {
  auto state = std::make_shared<State>();
  state->Complete(std::move(cause));
  return Load(std::move(state));
}

Load Load::Run(std::function<void()> work) {
  auto state = std::make_shared<State>(std::move(work));
  ThreadPool::Shared().Submit(state);
  return Load(std::move(state));
}

bool Load::done() const { return !state_ || state_->done(); }

std::exception_ptr Load::failure() const { return state_ ? state_->failure() : nullptr; }

void Load::Wait() const {
  WaitUntilDone();
  if (const auto cause = failure()) std::rethrow_exception(cause);
}

void Load::WaitUntilDone() const noexcept {
  if (!done()) state_->Wait();
}

void Load::OnDone(std::function<void(std::exception_ptr)> callback) const {
  if (!state_ || !state_->Defer(callback)) callback(failure());
}

LoadPromise::LoadPromise() : load_(std::make_shared<Load::State>()) {}

LoadPromise::~LoadPromise() {
  if (load_.done()) return;
  Complete(std::make_exception_ptr(Error(Code::kCancelled, "the load was abandoned")));
}

void LoadPromise::Complete(std::exception_ptr failure) noexcept {
  // Whoever hears of the outcome may destroy this promise before the call returns.
  const std::shared_ptr<Load::State> state = load_.state_;
  state->Complete(std::move(failure));
}

}  // namespace colonnade
