#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <string_view>

namespace colonnade::server {

// Logs warnings of one kind, of which clients can cause any number. It writes at most one a second,
// and says in each how many it has left out since the last. Thread-safe.
class ThrottledLog {
 public:
  void Warn(std::string_view message);

 private:
  std::mutex mutex_;
  std::chrono::steady_clock::time_point quiet_until_;
  size_t left_out_ = 0;
};

}  // namespace colonnade::server
