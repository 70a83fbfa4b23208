#pragma once

#include <chrono>
#include <thread>

namespace colonnade::test {

// Waits for what another thread or process will bring about. The wait is bounded only so that a
// fault fails the test.
template <class Condition>
bool Eventually(Condition holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace colonnade::test
