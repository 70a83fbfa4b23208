#pragma once

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace colonnade::bench {

template <class Work>
double Seconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double Median(std::vector<double> figures) {
  std::ranges::sort(figures);
  return figures[figures.size() / 2];
}

// "0.85 (0.80 to 0.91)"
inline std::string WithSpread(const std::vector<double>& figures) {
  return fmt::format("{:.2f} ({:.2f} to {:.2f})", Median(figures), std::ranges::min(figures),
                     std::ranges::max(figures));
}

inline double PeakResidentMb() {
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

// A figure is worth nothing if the answer was wrong.
inline void Require(bool holds, std::string_view what) {
  if (!holds) throw std::runtime_error(fmt::format("wrong answer: {}", what));
}

inline bool Report(std::string_view name, double figure, std::string_view side, double bound,
                   bool is_met) {
  fmt::print("{:<34}{:>12.4g}   at {} {:g}: {}\n", name, figure, side, bound,
             is_met ? "met" : "MISSED");
  return is_met;
}

// These print a figure beside its bound, and return whether it keeps to it.
inline bool ReportAtMost(std::string_view name, double figure, double bound) {
  return Report(name, figure, "most", bound, figure <= bound);
}
inline bool ReportAtLeast(std::string_view name, double figure, double bound) {
  return Report(name, figure, "least", bound, figure >= bound);
}

}  // namespace colonnade::bench
