#include "table/catalog/fair_shared_mutex.h"

#include "exec/task.h"

namespace colonnade {

FairSharedMutex::Shared::Shared(FairSharedMutex& mutex) : mutex_(mutex) {
  std::unique_lock lock(mutex.state_mutex_);
  mutex.changed_.wait(lock, [&mutex] { return !mutex.closed_; });
  ++mutex.sharers_;
}

FairSharedMutex::Shared::~Shared() {
  const std::lock_guard lock(mutex_.state_mutex_);
  if (--mutex_.sharers_ == 0 && mutex_.closed_) mutex_.changed_.notify_all();
}

FairSharedMutex::Exclusive::Exclusive(FairSharedMutex& mutex, const std::stop_token& stop)
    : mutex_(mutex) {
  std::unique_lock lock(mutex.state_mutex_);
  if (!mutex.changed_.wait(lock, stop, [&mutex] { return !mutex.closed_; })) ThrowIfStopped(stop);
  mutex.closed_ = true;
  if (mutex.changed_.wait(lock, stop, [&mutex] { return mutex.sharers_ == 0; })) return;
  mutex.closed_ = false;
  mutex.changed_.notify_all();
  ThrowIfStopped(stop);
}

FairSharedMutex::Exclusive::~Exclusive() {
  const std::lock_guard lock(mutex_.state_mutex_);
  mutex_.closed_ = false;
  mutex_.changed_.notify_all();
}

bool FairSharedMutex::IsHeldExclusively() const {
  const std::lock_guard lock(state_mutex_);
  return closed_ && sharers_ == 0;
}

}  // namespace colonnade
