#include "server/throttled_log.h"

#include <fmt/core.h>

#include <utility>

#include "exec/log.h"

namespace colonnade::server {

void ThrottledLog::Warn(std::string_view message) {
  const auto now = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  if (now < quiet_until_) {
    ++left_out_;
    return;
  }
  quiet_until_ = now + std::chrono::seconds(1);
  const size_t left_out = std::exchange(left_out_, 0);
  lock.unlock();
  if (left_out == 0) return LogWarning(message);
  LogWarning(fmt::format("{} (after {} more of this kind)", message, left_out));
}

}  // namespace colonnade::server
