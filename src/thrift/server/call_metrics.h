#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace colonnade::thrift {

// How often, and for how long, one method has run. Thread-safe.
class CallMetrics {
 public:
  void Add(std::chrono::nanoseconds time, bool has_failed);

  // These append samples in Prometheus's text format, unless the method has never run.
  void AppendTimes(std::string_view metric, std::string_view method, std::string& text) const;
  void AppendFailures(std::string_view metric, std::string_view method, std::string& text) const;

 private:
  static constexpr std::array kBucketSeconds = {1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03,
                                                0.1,  0.3,  1.0,  3.0,  10.0};

  std::array<std::atomic<int64_t>, kBucketSeconds.size() + 1> calls_ = {};  // By bucket.
  std::atomic<int64_t> nanoseconds_ = 0;
  std::atomic<int64_t> failures_ = 0;
};

}  // namespace colonnade::thrift
