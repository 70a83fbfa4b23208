#pragma once

#include <csignal>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

namespace colonnade::cli {

// While it lives, Ctrl-C calls a handler that may do nothing. It then puts back the earlier one.
class InterruptHandler {
 public:
  // Unless it `restarts`, a read that the signal meets fails with EINTR.
  InterruptHandler(void (*handler)(int), bool restarts);
  InterruptHandler(const InterruptHandler&) = delete;
  InterruptHandler& operator=(const InterruptHandler&) = delete;
  ~InterruptHandler();

 private:
  struct sigaction earlier_ = {};
};

// Turns Ctrl-C into a request to stop. A process has one at a time.
class Interrupts {
 public:
  Interrupts();
  ~Interrupts();

  // Runs `work` with a token that Ctrl-C stops.
  void During(const std::function<void(const std::stop_token&)>& work);

 private:
  std::mutex mutex_;
  std::stop_source current_;
  std::jthread watcher_;
};

}  // namespace colonnade::cli
