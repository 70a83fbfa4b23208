#include "engine/row_locks.h"

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "support/seed.h"

namespace colonnade::test {
namespace {

std::vector<std::string> RowsFrom(int first, int count) {
  std::vector<std::string> rows;
  for (int row = first; row < first + count; ++row) rows.push_back(std::to_string(row));
  return rows;
}

std::vector<std::string_view> Views(const std::vector<std::string>& rows) {
  return {rows.begin(), rows.end()};
}

TEST(RowLocks, LargeBatchesOfDifferentRowsAreHeldTogether) {
  RowLocks locks;
  std::atomic<bool> has_both = false;
  const RowLocks::Holder first(locks, Views(RowsFrom(0, 20'000)));
  std::thread([&] {
    const RowLocks::Holder second(locks, Views(RowsFrom(20'000, 20'000)));
    has_both = true;
  }).join();
  EXPECT_TRUE(has_both);
}

TEST(RowLocks, NoRowHasTwoHoldersEvenIfOneTakesTheWholeTable) {
  constexpr int kContendedRows = 6;
  const std::vector<std::string> rows = RowsFrom(0, 200'000);
  const std::vector<std::string_view> all = Views(rows);
  RowLocks locks;
  std::array<std::atomic<int>, kContendedRows> holders = {};
  std::atomic<int> clashes = 0;
  const auto work = [&](uint64_t seed) {
    std::mt19937_64 random(seed);
    for (int turn = 0; turn < 1000; ++turn) {
      const bool takes_all = random() % 20 == 0;
      const size_t first = takes_all ? 0 : random() % (kContendedRows - 1);
      const size_t end = takes_all ? kContendedRows : first + 1 + random() % 2;
      const RowLocks::Holder held(
          locks, takes_all ? std::span(all) : std::span(all).subspan(first, end - first));
      for (size_t row = first; row < end; ++row) clashes += holders.at(row)++;
      std::this_thread::yield();
      for (size_t row = first; row < end; ++row) --holders.at(row);
    }
  };
  {
    std::vector<std::jthread> threads;
    for (int thread = 0; thread < 6; ++thread) threads.emplace_back(work, TestSeed() + thread);
  }
  EXPECT_EQ(clashes, 0);
}

}  // namespace
}  // namespace colonnade::test
