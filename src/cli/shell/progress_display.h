#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "colonnade/hql.h"

namespace colonnade::cli {

// Tells on standard error how a statement is getting on, once it has run for a while: on a
// terminal in one line that is redrawn, and elsewhere in a line every few seconds. Thread-safe.
class ProgressDisplay {
 public:
  // One that is not `shown` prints only notes. `item` is what Progress::cells counts.
  explicit ProgressDisplay(bool shown, std::string_view item = "cell");
  ~ProgressDisplay() { Hide(); }

  void Update(const hql::Progress& progress);
  // Prints a line of its own.
  void Note(std::string_view line);
  // Erases the display for good.
  void Hide();

  // "12,345 cells, 1.2 MB, in 3.4 s (3,630 cells/s)"
  std::string Summary(const hql::Progress& progress) const;

 private:
  using Clock = std::chrono::steady_clock;

  void Run(const std::stop_token& stop);
  void Erase();

  const Clock::time_point start_ = Clock::now();
  const std::string_view item_;
  const bool on_terminal_;
  std::mutex mutex_;
  hql::Progress progress_;
  bool is_drawn_ = false;
  std::jthread thread_;
};

}  // namespace colonnade::cli
