#include "streams/contract.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <thread>

#include "support/errors.h"

namespace colonnade::test {
namespace {

using Rows = std::vector<std::string>;

constexpr Code kMisuse = Code::kBadIteratorState;
constexpr Code kKillCause = Code::kTimeout;

std::exception_ptr Cause(Code code) { return std::make_exception_ptr(Error(code, "a kill")); }

Rows Read(Subject& rows, size_t most = SIZE_MAX) {
  Rows read;
  while (read.size() < most && WaitForNext(rows)) read.push_back(rows.ShowCurrent());
  return read;
}

void ExpectEveryCallToFail(Subject& rows, Code code, std::string_view words) {
  EXPECT_ERROR(code, words, rows.MoveNext());
  EXPECT_ERROR(code, words, rows.MoveToStart());
  EXPECT_ERROR(code, words, rows.AllLoaded());
  const Load load = rows.LoadNextBatch();
  EXPECT_TRUE(load.done());
  EXPECT_ERROR(code, words, load.Wait());
}

// Moves, and loads until a load does not complete at once. Returns that one, if there is one.
std::optional<Load> StartLoading(Subject& rows) {
  for (;;) {
    while (rows.MoveNext()) continue;
    if (rows.AllLoaded()) return std::nullopt;
    if (Load load = rows.LoadNextBatch(); !load.done()) return load;
  }
}

void ExpectToCompleteUnattended(const Load& load) {
  const auto completed = std::make_shared<std::promise<void>>();
  load.OnDone([completed](const std::exception_ptr&) { completed->set_value(); });
  EXPECT_EQ(completed->get_future().wait_for(std::chrono::minutes(1)), std::future_status::ready);
}

class Checker {
 public:
  explicit Checker(const Contract& contract) : contract_(contract) {}

  // Runs a check on a fresh iterator, then closes it twice.
  void Run(const char* name, const Rig::Setup& setup,
           void (Checker::*check)(Subject&, Rig&) const) {
    SCOPED_TRACE(name);
    Rig rig(setup);
    {
      const std::unique_ptr<Subject> rows = contract_.make(rig);
      const void* const current = rows->CurrentAddress();
      (this->*check)(*rows, rig);
      rows->Close();
      rows->Close();
      EXPECT_EQ(rows->CurrentAddress(), current);
    }
    for (const int closes : rig.closes()) EXPECT_EQ(closes, 1);
    has_sources_ = !rig.closes().empty();
    has_failed_ = rig.has_failed();
  }

  // Of the last run.
  bool has_sources() const { return has_sources_; }
  bool has_failed() const { return has_failed_; }

  void GivesItsRowsAndStaysAtTheEnd(Subject& rows, Rig& /*rig*/) const {
    ExpectAll(Read(rows));
    for (int again = 0; again < 3; ++again) EXPECT_FALSE(rows.MoveNext());
    EXPECT_TRUE(rows.AllLoaded());
    EXPECT_ERROR(kMisuse, "already loaded", rows.LoadNextBatch().Wait());
  }

  void RefusesCallsAfterClose(Subject& rows, Rig& /*rig*/) const {
    Read(rows, 1);
    rows.Close();
    ExpectEveryCallToFail(rows, kMisuse, "is closed");
  }

  void MovesOnAnyThread(Subject& rows, Rig& /*rig*/) const {
    Rows read;
    for (int turn = 0; turn < 2; ++turn) {
      std::jthread([&] { std::ranges::copy(Read(rows, 1), std::back_inserter(read)); }).join();
    }
    std::ranges::copy(Read(rows), std::back_inserter(read));
    ExpectAll(read);
  }

  void KeepsRowsThatAreLoadedAhead(Subject& rows, Rig& /*rig*/) const {
    while (!rows.AllLoaded()) rows.LoadNextBatch().Wait();
    const Load surplus = rows.LoadNextBatch();
    EXPECT_TRUE(surplus.done());
    EXPECT_ERROR(kMisuse, "already loaded", surplus.Wait());
    ExpectAll(Read(rows));
  }

  void RewindsFromAnywhere(Subject& rows, Rig& /*rig*/) const {
    if (!rows.CanRewind()) {
      EXPECT_ERROR(kMisuse, "cannot rewind", rows.MoveToStart());
      return ExpectAll(Read(rows));
    }
    for (const size_t position : {size_t{0}, size_t{1}, contract_.expected.size() / 2, SIZE_MAX}) {
      Read(rows, position);
      rows.MoveToStart();
      ExpectAll(Read(rows));
      rows.MoveToStart();
    }
  }

  void ReportsTheFirstKillEvenAfterClose(Subject& rows, Rig& /*rig*/) const {
    Read(rows, 1);
    rows.Kill(Cause(kKillCause));
    rows.Kill(Cause(Code::kExternal));
    ExpectEveryCallToFail(rows, kKillCause, "a kill");
    rows.Close();
    ExpectEveryCallToFail(rows, kKillCause, "a kill");
  }

  void SurvivesAKillFromAnotherThread(Subject& rows, Rig& /*rig*/) const {
    const std::jthread killer([&rows] { rows.Kill(Cause(kKillCause)); });
    const Error error = ErrorOf([&] { ExpectAll(Read(rows)); });
    EXPECT_TRUE(error.code() == Code::kOk || error.code() == kKillCause) << error.what();
  }

  void SurvivesACloseDuringALoad(Subject& rows, Rig& /*rig*/) const {
    const std::optional<Load> load = StartLoading(rows);
    rows.Close();
    if (load) ExpectToCompleteUnattended(*load);
    ExpectEveryCallToFail(rows, kMisuse, "is closed");
  }

  void RefusesToMoveUntilAKillEndsTheLoad(Subject& rows, Rig& /*rig*/) const {
    const std::optional<Load> load = StartLoading(rows);
    if (!load) return;  // It needs nothing of its sources.
    const Error move = ErrorOf([&] { rows.MoveNext(); });
    if (!load->done()) {
      EXPECT_EQ(move.code(), kMisuse);
    }
    rows.Kill(Cause(kKillCause));
    ExpectToCompleteUnattended(*load);
    if (load->failure()) {
      EXPECT_ERROR(kKillCause, "a kill", load->Wait());
    }
    ExpectEveryCallToFail(rows, kKillCause, "a kill");
  }

  // A failure in what was read ahead and never needed may go unseen, but none may cut the rows.
  void PassesOnAFailure(Subject& rows, Rig& /*rig*/) const {
    const Error error = ErrorOf([&] { ExpectAll(Read(rows)); });
    if (error.code() == Code::kOk) return;
    EXPECT_EQ(error.code(), Rig::kInjectedFailure) << error.what();
    ExpectEveryCallToFail(rows, Rig::kInjectedFailure, "injected");
  }

 private:
  void ExpectAll(Rows read) const {
    Rows expected = contract_.expected;
    if (contract_.any_order) {
      std::ranges::sort(read);
      std::ranges::sort(expected);
    }
    EXPECT_EQ(read, expected);
  }

  const Contract& contract_;
  bool has_sources_ = false;
  bool has_failed_ = false;
};

}  // namespace

#define RUN(setup, check) checker.Run(#check, setup, &Checker::check)

void CheckContract(const Contract& contract) {
  Checker checker(contract);
  const size_t n = std::max<size_t>(contract.expected.size(), 2);
  const std::vector<std::vector<size_t>> batchings = {{1}, {0, 2, 0}, {n - 1}, {n}, {n + 1}, {99}};
  for (const Rig::Loads loads : {Rig::Loads::kInline, Rig::Loads::kOnPool}) {
    for (const std::vector<size_t>& batch_sizes : batchings) {
      SCOPED_TRACE("batches of " + testing::PrintToString(batch_sizes));
      const Rig::Setup setup{batch_sizes, loads};
      RUN(setup, GivesItsRowsAndStaysAtTheEnd);
      RUN(setup, RefusesCallsAfterClose);
      RUN(setup, MovesOnAnyThread);
      RUN(setup, KeepsRowsThatAreLoadedAhead);
      RUN(setup, RewindsFromAnywhere);
      RUN(setup, ReportsTheFirstKillEvenAfterClose);
      RUN(setup, SurvivesAKillFromAnotherThread);
      RUN(setup, SurvivesACloseDuringALoad);
      if (!checker.has_sources()) break;
    }
    for (Rig::Setup setup{.loads = loads, .fail_at = 0};; ++setup.fail_at) {
      RUN(setup, PassesOnAFailure);
      if (!checker.has_failed()) break;
    }
  }
  const Rig::Setup stuck{.loads = Rig::Loads::kStuck};
  RUN(stuck, RefusesToMoveUntilAKillEndsTheLoad);
  RUN(stuck, SurvivesACloseDuringALoad);
}

}  // namespace colonnade::test
