#include <gmock/gmock.h>

#include <thread>

#include "support/database_test.h"

namespace colonnade::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr auto kYear = 365 * 24h;
constexpr Timestamp kSecond = 1'000'000'000;

class Clocks : public DatabaseTest {
 protected:
  void SetUp() override {
    CreateTable({.families = {{"f"},
                              {"one", {.max_versions = 1}},
                              {"two", {.max_versions = 2}},
                              {"first", {.max_versions = 1, .oldest_first = true}},
                              {"sum", {.counter = true}},
                              {"brief", {.ttl_seconds = 60}}}});
  }

  Timestamp Ahead() { return clock().now() + 5 * kSecond; }
  Timestamp StampOf(std::string_view row) { return table().GetRow(row).at(0).timestamp; }
  std::string Warning() { return db().Servers().Next()->load->warning; }
  bool IsCluster() const { return GetParam().name == std::string_view("cluster"); }

  template <class Cells = std::initializer_list<CellView>>
  void WriteAYearAhead(const Cells& cells) {
    clock().Advance(kYear);
    table().Write(cells);
    clock().Advance(-kYear);
  }
};
AT_EVERY_LOCATION(Clocks);

TEST_P(Clocks, OneConditionalWriteWinsOverACellThatIsDatedAhead) {
  for (const char* family : {"f", "one", "two"}) {
    for (const Timestamp date : {Ahead(), std::numeric_limits<Timestamp>::max()}) {
      const std::string row = std::to_string(date);
      Table& shared = table();
      shared.Write({{row, family, "", "free", date}});
      std::atomic<int> winners = 0;
      std::vector<std::jthread> clients(3);
      for (std::jthread& client : clients) {
        client = std::jthread([&] {
          winners +=
              shared.CheckAndMutate(row, {{family, "", "free"}}, {{row, family, "", "mine"}});
        });
      }
      clients.clear();
      EXPECT_EQ(winners, 1) << family;
      EXPECT_EQ(shared.Get(row, family), "mine") << family;
    }
  }
}

TEST_P(Clocks, AConditionalWriteThatCannotTakeEffectFailsAndWritesNothing) {
  table().Write({{"r", "f", "", "1"}, {"r", "one", "", "1"}, {"r", "first", "", "1"}});
  const Timestamp past = clock().now() - kSecond;
  for (const CellView& lost : std::initializer_list<CellView>{{"r", "f", "", "2", past},
                                                              {"r", "one", "", "2", past},
                                                              {"r", "first", "", "2"},
                                                              {"r", "brief", "", "2", 1}}) {
    EXPECT_ERROR(Code::kFailedExpectation, "would not take effect",
                 table().CheckAndMutate("r", {{"f", "", "1"}}, {{"r", "two", "", "2"}, lost}));
  }
  EXPECT_EQ(Read(), "r/f=1 r/one=1 r/first=1");
  EXPECT_TRUE(table().CheckAndMutate("r", {{"one", "", "1"}}, {{"r", "f", "", "history", past}}));
}

TEST_P(Clocks, ACounterThatIsDatedAheadIsStillSetAndIncremented) {
  table().Write({{"r", "sum", "", "=10", Ahead()}, DeleteRow("marked", Ahead())});
  for (const char* total : {"11", "12", "13"}) {
    table().Write({{"r", "sum", "", "+1"}});
    EXPECT_EQ(table().Get("r", "sum"), total);
  }
  table().Write({{"r", "sum", "", "=0"}, {"marked", "sum", "", "+1"}});
  EXPECT_TRUE(table().CheckAndMutate("marked", {{"one"}}, {{"marked", "one", "", "mine"}}));
  EXPECT_EQ(Read(), "marked/one=mine marked/sum=1 r/sum=0");
}

TEST_P(Clocks, AVersionThatIsDatedAheadPushesNoLaterPutOut) {
  table().Write({{"r", "f", "", "ahead", Ahead()},
                 {"r", "one", "", "ahead", Ahead()},
                 {"r", "two", "", "ahead", Ahead()},
                 {"r", "two", "", "further", Ahead() + 1}});
  table().Write({{"r", "f", "", "now"}, {"r", "one", "", "now"}, {"r", "two", "", "now"}});
  AtEveryStage([&] { EXPECT_EQ(Read(), "r/f=ahead r/f=now r/one=now r/two=now r/two=further"); });
}

TEST_P(Clocks, AWriteUnderAWrongClockDatesOnlyItsOwnRowsAhead) {
  EXPECT_EQ(Warning(), "");
  WriteAYearAhead({{"harmed", "one", "", "1"}});
  for (int start = 0; start < 2; ++start) {
    clock().Advance(1s);
    table().Write({{"harmed", "one", "", "2"}, {"other", "one", "", "2"}, {"t", "brief", "", "2"}});
    EXPECT_LT(StampOf("other"), clock().now() + kSecond);
    EXPECT_THAT(Warning(), HasSubstr("clock"));
    EXPECT_EQ(Read(), "harmed/one=2 other/one=2 t/brief=2");
    clock().Advance(61s);
    EXPECT_EQ(Read(), "harmed/one=2 other/one=2");
    Reopen();
  }
}

TEST_P(Clocks, RowsThatWereWrittenUnderAWrongClockStillTakeEveryWrite) {
  WriteAYearAhead({{"a", "f", "", "1"},
                   {"a", "one", "", "1"},
                   {"a", "first", "", "1"},
                   {"a", "sum", "", "=1"},
                   {"b", "f", "", "1"},
                   {"c", "f", "", "1"},
                   DeleteRow("d", kCommitTimestamp)});
  Reopen();
  for (const char* family : {"f", "one", "first", "sum"}) {
    table().Write({{"a", family, "", "2", kCommitTimestamp}});
  }
  table().Write({DeleteRow("b"), DeleteRow("c", kCommitTimestamp), {"d", "f", "", "2"}});
  AtEveryStage([&] { EXPECT_EQ(Read(), "a/f=2 a/f=1 a/one=2 a/first=1 a/sum=3 d/f=2"); });
}

TEST_P(Clocks, AWideRowThatWasWrittenUnderAWrongClockCanBeDeletedAndWrittenAgain) {
  WriteAYearAhead(WideRow("one"));
  table().Write({DeleteRow("r"), {"r", "one", "9999", "y"}});
  AtEveryStage([&] { EXPECT_EQ(Read(), "r/one:9999=y"); });
}

TEST_P(Clocks, WhatHasExpiredStaysSoWhenTheClockIsPutBack) {
  if (IsCluster()) GTEST_SKIP() << "each process of a cluster goes by its own clock";
  const auto unread = [&] { return db().OpenTable("unread"); };
  db().CreateTable("unread", table().GetSchema())->Write({{"r", "brief", "", "kept"}});
  for (const bool restarts : {false, true}) {
    table().Write({{"old", "brief", "", "1"}});
    clock().Advance(1h);
    EXPECT_EQ(Read(), "");
    clock().Advance(-1h);
    if (restarts) Reopen();
    EXPECT_EQ(Read(), "");
    table().Write({{"new", "brief", "", "2"}});
    AtEveryStage([&] { EXPECT_EQ(Read(), "new/brief=2"); });
    EXPECT_EQ(unread()->Get("r", "brief"), "kept");
  }
}

}  // namespace
}  // namespace colonnade::test
