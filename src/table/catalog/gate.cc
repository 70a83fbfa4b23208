#include "table/catalog/gate.h"

#include "exec/task.h"

namespace colonnade {

Gate::Shared::Shared(Gate& gate) : gate_(gate) {
  std::unique_lock lock(gate.mutex_);
  gate.changed_.wait(lock, [&gate] { return !gate.closed_; });
  ++gate.sharers_;
}

Gate::Shared::~Shared() {
  const std::lock_guard lock(gate_.mutex_);
  if (--gate_.sharers_ == 0 && gate_.closed_) gate_.changed_.notify_all();
}

Gate::Exclusive::Exclusive(Gate& gate, const std::stop_token& stop) : gate_(gate) {
  std::unique_lock lock(gate.mutex_);
  if (!gate.changed_.wait(lock, stop, [&gate] { return !gate.closed_; })) ThrowIfStopped(stop);
  gate.closed_ = true;
  if (gate.changed_.wait(lock, stop, [&gate] { return gate.sharers_ == 0; })) return;
  gate.closed_ = false;
  gate.changed_.notify_all();
  ThrowIfStopped(stop);
}

Gate::Exclusive::~Exclusive() {
  const std::lock_guard lock(gate_.mutex_);
  gate_.closed_ = false;
  gate_.changed_.notify_all();
}

}  // namespace colonnade
