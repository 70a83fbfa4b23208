#include <fmt/core.h>
#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "colonnade/stages/composite.h"
#include "colonnade/stages/limiting.h"
#include "colonnade/stages/rows.h"
#include "colonnade/stages/skipping.h"
#include "colonnade/stages/transforming.h"
#include "colonnade/stream.h"
#include "exec/ask_nodes.h"
#include "exec/interleave.h"
#include "exec/on_close.h"
#include "exec/paging.h"
#include "exec/stoppable.h"
#include "exec/write_all.h"
#include "streams/contract.h"
#include "support/errors.h"
#include "support/seed.h"

namespace colonnade::stages {
namespace {

using test::Rig;
using Numbers = std::vector<int>;
using Ints = BatchIteratorPtr<int>;

Numbers UpTo(int count) {
  Numbers numbers(count);
  std::iota(numbers.begin(), numbers.end(), 1);
  return numbers;
}

template <class Make>
void Check(const Numbers& expected, Make make, bool any_order = false) {
  const auto show = [](int64_t number) { return std::to_string(number); };
  test::Contract contract{
      [&](Rig& rig) { return test::AsSubject(make(rig), show); }, {}, any_order};
  for (const int number : expected) contract.expected.push_back(show(number));
  test::CheckContract(contract);
}

std::string Tens(int number) { return std::to_string(number / 10); }
bool IsOdd(int number) { return number % 2 != 0; }

struct Adder {
  void Add(int row) { sum += row; }
  Numbers Finish() const { return {sum}; }

  int sum = 0;
};

TEST(Contract, FromRows) {
  for (const int count : {0, 1, 5}) Check(UpTo(count), [=](Rig&) { return FromRows(UpTo(count)); });
}

TEST(Contract, Forwarding) {
  Check(UpTo(5),
        [](Rig& rig) { return Ints(std::make_unique<Forwarding<int>>(rig.Source(UpTo(5)))); });
}

TEST(Contract, Stoppable) {
  Check(UpTo(5), [](Rig& rig) { return Stoppable(rig.Source(UpTo(5)), {}); });
}

TEST(Contract, OnClose) {
  Check(UpTo(5), [](Rig& rig) { return OnClose(rig.Source(UpTo(5)), [](const auto&) {}); });
}

TEST(Contract, Filter) {
  Check({1, 3, 5}, [](Rig& rig) { return Filter(rig.Source(UpTo(6)), &IsOdd); });
  Check({}, [](Rig& rig) { return Filter(rig.Source({2, 4, 6}), &IsOdd); });
}

TEST(Contract, Limit) {
  for (const int limit : {0, 1, 5, 6}) {
    Check(UpTo(std::min(limit, 5)), [=](Rig& rig) { return Limit(rig.Source(UpTo(5)), limit); });
  }
  Check({1, 2, 11}, [](Rig& rig) { return LimitGroups(rig.Source({1, 2, 11, 21, 22}), 2, &Tens); });
}

TEST(Contract, Skip) {
  Check({4, 5}, [](Rig& rig) { return Skip(rig.Source(UpTo(5)), 3); });
  Check({}, [](Rig& rig) { return Skip(rig.Source(UpTo(5)), 9); });
  Check({21, 22}, [](Rig& rig) { return SkipGroups(rig.Source({1, 2, 11, 21, 22}), 2, &Tens); });
}

TEST(Contract, Transform) {
  Check({1, 3, 6}, [](Rig& rig) {
    return Transform(rig.Source(UpTo(3)), [sum = 0](int number) mutable { return sum += number; });
  });
}

TEST(Contract, Concatenate) {
  Check({1, 2, 3, 1}, [](Rig& rig) {
    return Concatenate<int>(3,
                            [&rig](size_t at) { return rig.Source(UpTo(Numbers{3, 0, 1}[at])); });
  });
}

TEST(Contract, Interleave) {
  const auto make = [](Rig& rig) {
    std::vector<Ints> sources;
    for (const Numbers& rows : {Numbers{1, 2, 3}, {}, {4, 5}}) sources.push_back(rig.Source(rows));
    return Interleave(std::move(sources));
  };
  Check(UpTo(5), make, /*any_order=*/true);
}

TEST(Contract, Collect) {
  Check({15}, [](Rig& rig) { return Collect(rig.Source(UpTo(5)), Adder()); });
  Check({0}, [](Rig& rig) { return Collect(rig.Source({}), Adder()); });
}

TEST(Contract, Page) {
  const auto fetch = [](int page, Numbers& rows, const std::stop_token&) {
    if (page != 2) rows = {page, page};
    return page == 3 ? std::nullopt : std::optional(page + 1);
  };
  for (const bool on : {false, true}) {
    Check({1, 1, 3, 3}, [&](Rig&) {
      return Page<Numbers>(1, fetch, /*repeatable=*/on, {.prefetch = on, .load_first_batch = !on});
    });
  }
}

TEST(Contract, WriteAll) {
  Check({3}, [](Rig& rig) { return WriteAll(rig.Source(UpTo(5)), &IsOdd, [] {}); });
}

TEST(Contract, AskNodes) {
  Check({1, 20}, [](Rig&) { return AskNodes<int>({{1, nullptr}, {2, [](auto) { return 20; }}}); });
}

// Returns a stage for a pipeline, and applies it to the plain list of its rows.
std::function<Ints(Ints)> RandomStage(std::mt19937_64& random, Numbers& rows) {
  const int n = static_cast<int>(random() % 7);
  switch (random() % 6) {
    case 0:
      std::erase_if(rows, [n](int row) { return row % 7 == n; });
      return [n](Ints in) { return Filter(std::move(in), [n](int row) { return row % 7 != n; }); };
    case 1:
      rows.resize(std::min<size_t>(rows.size(), n + 3));
      return [n](Ints in) { return Limit(std::move(in), n + 3); };
    case 2:
      rows.erase(rows.begin(), rows.begin() + std::min<int64_t>(std::ssize(rows), n / 2));
      return [n](Ints in) { return Skip(std::move(in), n / 2); };
    case 3:
      for (int& row : rows) row += n;
      return [n](Ints in) { return Transform(std::move(in), [n](int row) { return row + n; }); };
    case 4:
      return [](Ints in) { return OnClose(std::move(in), [](const auto&) {}); };
    default:
      return [](Ints in) { return Stoppable(std::move(in), {}); };
  }
}

TEST(Contract, RandomStacks) {
  std::mt19937_64 random(test::TestSeed());
  for (int stack = 0; stack < 40; ++stack) {
    const Numbers half = UpTo(static_cast<int>(random() % 6));
    Numbers expected = half;
    expected.insert(expected.end(), half.begin(), half.end());
    std::vector<std::function<Ints(Ints)>> stages(1 + random() % 5);
    for (auto& stage : stages) stage = RandomStage(random, expected);
    Check(expected, [&](Rig& rig) {
      Ints rows = Concatenate<int>(2, [&](size_t) { return rig.Source(half); });
      for (const auto& stage : stages) rows = stage(std::move(rows));
      return rows;
    });
  }
}

TEST(Stages, AListenerHearsTheOutcomeOnce) {
  std::vector<Code> heard;
  const auto listen = [&](const std::exception_ptr& outcome) {
    heard.push_back(outcome ? test::ErrorOf([&] { std::rethrow_exception(outcome); }).code()
                            : Code::kOk);
  };
  OnClose(FromRows(UpTo(2)), listen)->Close();
  OnClose(FromRows(UpTo(2)), listen)->Kill(nullptr);
  EXPECT_EQ(heard, (std::vector{Code::kOk, Code::kCancelled}));
}

TEST(Stages, ARewindRepeatsTheCountAndNotTheWrites) {
  int writes = 0;
  Stream count(WriteAll(FromRows(UpTo(3)), [&](int) { return ++writes > 0; }, [] {}));
  EXPECT_EQ(*count.Next(), 3);
  count.source().MoveToStart();
  EXPECT_EQ(*count.Next(), 3);
  EXPECT_EQ(writes, 3);
}

TEST(Stages, ASilentNodeGivesWhatIsKnown) {
  const auto silent = [](const std::stop_token& stop) {
    SleepFor(std::chrono::hours(1), stop);
    ThrowIfStopped(stop);
    return 10;
  };
  EXPECT_EQ(*Stream(AskNodes<int>({{1, silent}}, std::chrono::milliseconds(5))).Next(), 1);
}

TEST(Stages, AMillionEmptyLoadsDoNotGrowTheStack) {
  std::vector<size_t> batch_sizes(1'000'000, 0);
  batch_sizes.push_back(1);
  Rig rig({batch_sizes});
  EXPECT_EQ(*Stream(Filter(rig.Source({7}), &IsOdd)).Next(), 7);
}

TEST(Stages, LoadingWithoutReadingIsBounded) {
  const auto endless = [](int page, Numbers& rows, const std::stop_token&) {
    rows.push_back(page);
    return std::optional(page + 1);
  };
  const Ints pages = Page<Numbers>(0, endless, /*repeatable=*/true);
  EXPECT_ERROR(Code::kLimitExceeded, "too many batches", for (;;) pages->LoadNextBatch().Wait());
}

TEST(Loads, WaitingOnTheWholePoolDoesNotDeadlock) {
  std::atomic<int> leaves = 0;
  RunInParallel(64, [&](size_t) { RunInParallel(16, [&](size_t) { ++leaves; }); });
  EXPECT_EQ(leaves, 64 * 16);
}

TEST(Loads, AnAbandonedPromiseFailsItsLoad) {
  const Load load = LoadPromise().load();
  EXPECT_ERROR(Code::kCancelled, "abandoned", load.Wait());
}

}  // namespace
}  // namespace colonnade::stages
