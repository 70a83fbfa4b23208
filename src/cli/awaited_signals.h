#pragma once

#include <csignal>

namespace colonnade::cli {

// The signals of a command that runs until it is told to end: SIGTERM, SIGINT and perhaps SIGHUP.
class AwaitedSignals {
 public:
  // Blocks them, so that only Wait() takes them. REQUIRES: no other thread has started.
  explicit AwaitedSignals(bool has_hangup) {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGTERM);
    sigaddset(&signals_, SIGINT);
    if (has_hangup) sigaddset(&signals_, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);  // A file that may not grow is an error like a full disk.
  }

  // Returns the next that comes.
  int Wait() const {
    int received = 0;
    sigwait(&signals_, &received);
    return received;
  }

 private:
  sigset_t signals_ = {};
};

}  // namespace colonnade::cli
