#include "cli/shell/progress_display.h"

#include <fmt/format.h>
#include <unistd.h>

#include "cli/output/output.h"
#include "exec/task.h"

namespace colonnade::cli {

using namespace std::chrono_literals;

ProgressDisplay::ProgressDisplay(bool shown, std::string_view item)
    : item_(item), on_terminal_(isatty(STDERR_FILENO) != 0) {
  if (shown) thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

void ProgressDisplay::Update(const hql::Progress& progress) {
  const std::lock_guard lock(mutex_);
  progress_ = progress;
}

void ProgressDisplay::Note(std::string_view line) {
  const std::lock_guard lock(mutex_);
  Erase();
  std::fflush(stdout);
  PrintMessage(line);
}

void ProgressDisplay::Hide() {
  thread_ = {};
  const std::lock_guard lock(mutex_);
  Erase();
}

std::string ProgressDisplay::Summary(const hql::Progress& progress) const {
  const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
  return fmt::format(
      "{0} {1}{2}, {3:.1f} MB, in {4:.2f} s ({5} {1}s/s)", fmt::group_digits(progress.cells), item_,
      progress.cells == 1 ? "" : "s", static_cast<double>(progress.cell_bytes) / 1e6, seconds,
      fmt::group_digits(static_cast<int64_t>(static_cast<double>(progress.cells) / seconds)));
}

void ProgressDisplay::Run(const std::stop_token& stop) {
  for (auto wait = on_terminal_ ? 500ms : 2000ms; SleepFor(wait, stop);
       wait = on_terminal_ ? 200ms : 5000ms) {
    const std::lock_guard lock(mutex_);
    std::string line = progress_.cells != 0
                           ? Summary(progress_)
                           : fmt::format("working for {} s", (Clock::now() - start_) / 1s);
    if (progress_.input_size != 0) {
      line.insert(0, fmt::format("{}%: ", 100 * progress_.input_bytes / progress_.input_size));
    }
    Erase();
    // A failure must not throw on this thread.
    std::fputs((on_terminal_ ? line : line + "\n").c_str(), stderr);
    is_drawn_ = on_terminal_;
  }
}

void ProgressDisplay::Erase() {
  if (std::exchange(is_drawn_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace colonnade::cli
