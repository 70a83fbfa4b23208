#include <algorithm>
#include <chrono>
#include <random>
#include <thread>

#include "colonnade/database.h"

namespace colonnade {

// The pauses are random and grow, so that transactions which meet on one row get out of step.
void Database::RetryConflicts(
    const std::function<void(const std::shared_ptr<Transaction>&)>& body) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  std::minstd_rand random(start.time_since_epoch().count());
  for (std::chrono::microseconds longest = 100us;; longest = std::min(2 * longest, 50'000us)) {
    const std::shared_ptr<Transaction> transaction = Begin();
    try {
      body(transaction);
      if (!transaction->has_ended()) transaction->Commit();
      return;
    } catch (const Error& error) {
      transaction->Rollback();
      if (error.code() != Code::kConflict || std::chrono::steady_clock::now() - start > 1min) throw;
    } catch (...) {
      transaction->Rollback();
      throw;
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random() % longest.count()));
  }
}

}  // namespace colonnade
