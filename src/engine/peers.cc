#include "engine/peers.h"

#include "exec/task.h"

namespace colonnade {

std::unique_ptr<Lease> AwaitLease(Peers& peers, const std::string& name,
                                  const std::stop_token& stop) {
  for (;; SleepFor(std::chrono::milliseconds(25), stop)) {
    ThrowIfStopped(stop);
    if (std::unique_ptr<Lease> lease = peers.TryLease(name)) return lease;
  }
}

}  // namespace colonnade
