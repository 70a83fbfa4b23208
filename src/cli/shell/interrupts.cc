#include "cli/shell/interrupts.h"

#include <semaphore.h>

namespace colonnade::cli {
namespace {

// Posting to it is among the few things that a signal handler may do.
sem_t interrupted;

}  // namespace

InterruptHandler::InterruptHandler(void (*handler)(int), bool restarts) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = restarts ? SA_RESTART : 0;
  sigaction(SIGINT, &action, &earlier_);
}

InterruptHandler::~InterruptHandler() { sigaction(SIGINT, &earlier_, nullptr); }

Interrupts::Interrupts() {
  sem_init(&interrupted, /*pshared=*/0, /*value=*/0);
  watcher_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (sem_wait(&interrupted) != 0) continue;
      const std::lock_guard lock(mutex_);
      current_.request_stop();
    }
  });
}

Interrupts::~Interrupts() {
  watcher_.request_stop();
  sem_post(&interrupted);
}

void Interrupts::During(const std::function<void(const std::stop_token&)>& work) {
  std::unique_lock lock(mutex_);
  current_ = {};
  const std::stop_token stop = current_.get_token();
  lock.unlock();
  const InterruptHandler handler([](int) { sem_post(&interrupted); }, /*restarts=*/true);
  work(stop);
}

}  // namespace colonnade::cli
