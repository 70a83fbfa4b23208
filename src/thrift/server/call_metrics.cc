#include "thrift/server/call_metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

namespace colonnade::thrift {

void CallMetrics::Add(std::chrono::nanoseconds time, bool has_failed) {
  const double seconds = std::chrono::duration<double>(time).count();
  ++calls_[std::ranges::lower_bound(kBucketSeconds, seconds) - kBucketSeconds.begin()];
  nanoseconds_ += time.count();
  if (has_failed) ++failures_;
}

void CallMetrics::AppendTimes(std::string_view metric, std::string_view method,
                              std::string& text) const {
  if (nanoseconds_ == 0) return;
  const auto out = std::back_inserter(text);
  int64_t calls = 0;
  for (size_t bucket = 0; bucket < calls_.size(); ++bucket) {
    calls += calls_[bucket];
    fmt::format_to(
        out, "{}_bucket{{method=\"{}\",le=\"{}\"}} {}\n", metric, method,
        bucket < kBucketSeconds.size() ? fmt::format("{}", kBucketSeconds[bucket]) : "+Inf", calls);
  }
  fmt::format_to(out, "{0}_sum{{method=\"{1}\"}} {2}\n{0}_count{{method=\"{1}\"}} {3}\n", metric,
                 method, static_cast<double>(nanoseconds_) / 1e9, calls);
}

void CallMetrics::AppendFailures(std::string_view metric, std::string_view method,
                                 std::string& text) const {
  if (nanoseconds_ == 0) return;
  text += fmt::format("{}{{method=\"{}\"}} {}\n", metric, method, failures_.load());
}

}  // namespace colonnade::thrift
