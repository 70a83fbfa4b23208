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

inline double PeakResidentMb() {
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

// A figure is worth nothing if the answer was wrong.
inline void Require(bool holds, std::string_view what) {
  if (!holds) throw std::runtime_error(fmt::format("wrong answer: {}", what));
}

// Prints a figure beside its upper bound, and returns whether it keeps to it.
inline bool ReportAtMost(std::string_view name, double figure, double bound) {
  fmt::print("{:<34}{:>12.4g}   at most {:g}: {}\n", name, figure, bound,
             figure <= bound ? "met" : "MISSED");
  return figure <= bound;
}

}  // namespace colonnade::bench
