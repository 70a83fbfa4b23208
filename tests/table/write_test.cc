#include <fmt/core.h>

#include <thread>

#include "support/database_test.h"

namespace colonnade::test {
namespace {

using namespace std::chrono_literals;

class Writes : public DatabaseTest {
 protected:
  void SetUp() override {
    CreateTable({.families = {{"f"},
                              {"two", {.max_versions = 2}},
                              {"old", {.oldest_first = true}},
                              {"sum", {.counter = true}},
                              {"lock", {.ttl_seconds = 60, .counter = false}},
                              {"tag", {}, "", true},
                              {"far", {}, "other"}},
                 .groups = {{"default"}, {"other"}}});
  }

  static void OnThreads(int count, const std::function<void(int)>& work) {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int thread = 0; thread < count; ++thread) threads.emplace_back(work, thread);
  }
};
AT_EVERY_LOCATION(Writes);

TEST_P(Writes, ABadCellIsRefusedAndNothingIsWritten) {
  const std::string long_key(kMaxKeyBytes + 1, 'k');
  const auto write = [&](const CellView& bad) { table().Write({{"good", "f"}, bad}); };
  EXPECT_ERROR(Code::kBadKey, "cannot be empty", write({"", "f"}));
  EXPECT_ERROR(Code::kBadKey, "unknown column family", write({"r", "nope"}));
  EXPECT_ERROR(Code::kBadKey, "unknown key flag", write({"r", "f", "", "", 1, CellKind{6}}));
  EXPECT_ERROR(Code::kBadKey, "needs its timestamp",
               write(DeleteVersion("r", "f", "", kAutoTimestamp)));
  for (const char* change : {"1.5", "0x10", "", "=99999999999999999999"}) {
    EXPECT_ERROR(Code::kBadKey, "whole decimal number", write({"r", "sum", "", change})) << change;
  }
  EXPECT_ERROR(Code::kLimitExceeded, "a row key of", write({long_key, "f"}));
  EXPECT_EQ(Read(), "");
}

TEST_P(Writes, TimestampsAreSignedAndNeverGoBack) {
  table().Write(
      {{"r", "f", "", "", -5}, {"r", "f", "", "", 0}, {"r", "f", "", "", 5}, {"s", "f", "", "1"}});
  clock().Advance(-1h);
  Reopen();
  table().Write({{"s", "f", "", "2"}});
  EXPECT_EQ(ReadTimed({.row_intervals = {{"r", "r"}}}), "r/f@5= r/f@0= r/f@-5=");
  EXPECT_EQ(Read({.row_intervals = {{"s", "s"}}}), "s/f=2 s/f=1");
}

TEST_P(Writes, ABatchAppliesInOrderInIndexedFamiliesToo) {
  table().Write({DeleteRow("a"), {"a", "tag", "", "x"}, {"b", "tag", "", "x"}, DeleteRow("b")});
  AtEveryStage(
      [&] { EXPECT_EQ(Read({.predicates = {{"tag", {}, Pattern::Exact("x")}}}), "a/tag=x"); });
}

TEST_P(Writes, TheSameTimestampReplacesFully) {
  table().Write(
      {{"r", "two", "", "kept", 1}, {"r", "two", "", "replaced", 2}, {"r", "old", "", "first", 2}});
  table().Write({{"r", "two", "", "new", 2}, {"r", "old", "", "second", 2}});
  AtEveryStage([&] {
    EXPECT_EQ(Read(), "r/two=new r/two=kept r/old=first");
    EXPECT_EQ(Read({.value_regexp = "replaced"}), "");
  });
}

TEST_P(Writes, OldestFirstGoesByTimestampHoweverItWasAssigned) {
  table().Write({{"r", "old", "", "auto"}, {"r", "old", "", "dated", 5}});
  EXPECT_EQ(Read(), "r/old=dated r/old=auto");
}

TEST_P(Writes, ADeleteReachesExactlyWhatItNames) {
  table().Write({{"a", "f", "p", "", 5},
                 {"a", "f", "q", "", 5},
                 {"b", "f", "p", "", 5},
                 {"b", "f", "q", "", 5},
                 {"c", "f", "", "", 5},
                 {"c", "far", "", "", 9}});
  table().Write({{"a", "f", "q", "", 5, CellKind::kDeleteFamily},
                 DeleteVersion("b", "f", "p", 5),
                 DeleteVersion("b", "f", "q", 4),
                 DeleteRow("c", 8)});
  AtEveryStage([&] {
    EXPECT_EQ(Read(), "b/f:q= c/far=");
    EXPECT_EQ(Read({.end_time = 6}), "b/f:q=");
    EXPECT_EQ(Read({.cell_intervals = {{{"a", "f"}, {"a", "f"}}}}), "");
  });
}

TEST_P(Writes, ADeleteThatNamesNoTimeErasesWhatIsThereAndHidesNothingLater) {
  const Timestamp future = clock().now() + 1'000'000'000'000;
  for (const CellView& erase :
       {DeleteRow("r"), DeleteFamily("r", "f"), DeleteColumn("r", "f", "q")}) {
    table().Write({{"r", "f", "q", "past", 5}, {"r", "f", "q", "future", future}, erase});
    EXPECT_EQ(Read({.return_deletes = true}), "");
    table().Write({{"r", "f", "q", "reloaded", 5}});
    EXPECT_EQ(ReadTimed(), "r/f:q@5=reloaded");
  }
}

TEST_P(Writes, ACellThatIsTooLargeKeepsEveryRowOfItsWriteOut) {
  const bool is_cluster = GetParam().name == std::string_view("cluster");
  CellBatch cells;
  for (int row = 100; row < 400; ++row) cells.push_back({std::to_string(row), "f"});
  cells.push_back(is_cluster ? CellView{"last", "f", "", std::string(size_t{17} << 20, 'v')}
                             : CellView{"last", "f", std::string(kMaxKeyBytes + 1, 'q')});
  EXPECT_ERROR(Code::kLimitExceeded, is_cluster ? "a cell has at most" : "a qualifier of",
               table().Write(cells));
  EXPECT_EQ(Read(), "");
}

TEST_P(Writes, ABackDatedInsertStaysHiddenUntilAMajorCompaction) {
  table().Write({DeleteRow("r", 10), DeleteRow("r", 10)});
  AtEveryStage([&] {
    table().Write({{"r", "f", "", "hidden", 5}});
    EXPECT_EQ(ReadTimed({.return_deletes = true}), "r@10!row");
  });
  table().Compact();
  EXPECT_EQ(Read({.return_deletes = true}), "");
  table().Write({{"r", "f", "", "seen", 5}});
  EXPECT_EQ(Read(), "r/f=seen");
}

TEST_P(Writes, AMarkerStopsActingAfterTenDays) {
  table().Write({DeleteRow("r", 10)});
  clock().Advance(10 * 24h - 1s);
  table().Write({{"r", "f", "", "hidden", 5}});
  clock().Advance(2s);
  table().Write({{"r", "f", "", "seen", 4}});
  EXPECT_EQ(Read({.return_deletes = true}), "r/f=seen");
}

TEST_P(Writes, ASurplusVersionNeverComesBack) {
  table().Write({{"r", "two", "", "", 1}, {"r", "two", "", "", 2}, {"r", "two", "", "", 3}});
  EXPECT_EQ(ReadTimed({.end_time = 2}), "");
  table().Write({DeleteVersion("r", "two", "", 3)});
  AtEveryStage([&] { EXPECT_EQ(ReadTimed(), "r/two@2="); });
}

TEST_P(Writes, ADeleteOfMoreThanOneCommitHoldsIsExact) {
  table().Write(WideRow("tag"));
  table().Write({DeleteRow("r"), {"r", "tag", "9999", "y"}});
  AtEveryStage([&] {
    EXPECT_EQ(Read(), "r/tag:9999=y");
    EXPECT_EQ(Read({.predicates = {{"tag", {}, Pattern::Exact("x")}}}), "");
  });
}

TEST_P(Writes, CountersReadDecimalNumbersAndWrap) {
  for (const char* change : {"010", "+08", "-4"}) table().Write({{"a", "sum", "", change}});
  table().Write({{"b", "sum", "", "=9223372036854775807"}, {"b", "sum", "", "1"}});
  EXPECT_EQ(Read(), "a/sum=14 b/sum=-9223372036854775808");
}

TEST_P(Writes, ACounterIsOneFoldedTotal) {
  table().Write({{"r", "sum", "", "=5", 10}, {"r", "sum", "", "1", 30}});
  table().Compact();
  table().Write({{"r", "sum", "", "1", 20},
                 {"r", "sum", "", "100", 9},
                 {"r", "sum", "", "=0", 25},
                 DeleteColumn("r", "sum", "", 29)});
  AtEveryStage([&] {
    EXPECT_EQ(ReadTimed(), "r/sum@30=7");
    EXPECT_EQ(Read({.end_time = 30}), "");
  });
  table().Write({DeleteRow("r"), {"r", "sum", "", "2"}});
  EXPECT_EQ(Read(), "r/sum=2");
}

TEST_P(Writes, NoIncrementAndNoConditionalWriteIsLost) {
  Table& shared = table();
  shared.Write({{"r", "f", "", "0"}});
  OnThreads(4, [&](int) {
    for (int done = 0; done < 25;) {
      const std::string seen = *shared.Get("r", "f");
      const std::string next = std::to_string(std::stoi(seen) + 1);
      if (!shared.CheckAndMutate("r", {{"f", "", seen}}, {{"r", "f", "", next}})) continue;
      shared.Write({{"r", "sum", "", "1"}});
      ++done;
    }
  });
  EXPECT_EQ(Read({.versions = 1}), "r/f=100 r/sum=100");
  EXPECT_ERROR(Code::kBadKey, "cannot change", shared.CheckAndMutate("r", {}, {{"another", "f"}}));
}

TEST_P(Writes, AnExpiredCellMeetsNoCondition) {
  EXPECT_TRUE(table().CheckAndMutate("r", {{"lock"}}, {{"r", "lock", "", "mine"}}));
  EXPECT_FALSE(table().CheckAndMutate("r", {{"lock"}}, {{"r", "lock", "", "yours"}}));
  clock().Advance(61s);
  EXPECT_EQ(Read(), "");
  EXPECT_TRUE(table().CheckAndMutate("r", {{"lock"}}, {{"r", "lock", "", "yours"}}));
  AtEveryStage([&] { EXPECT_EQ(Read(), "r/lock=yours"); });
}

TEST_P(Writes, NoRowIsSeenHalfWrittenByEitherPath) {
  for (const size_t bulk_commit_bytes : {0, 1}) {
    Reopen({.bulk_commit_bytes = bulk_commit_bytes});
    Table& shared = table();
    std::atomic<bool> writing = true;
    OnThreads(2, [&](int thread) {
      for (int round = 0; thread == 0 && round < 30; ++round) {
        const std::string value = std::to_string(round);
        shared.Write({{"r", "f", "", value}, {"r", "far", "", value}});
      }
      if (thread == 0) writing = false;
      while (writing) {
        const std::vector<Cell> row = shared.GetRow("r");
        EXPECT_TRUE(row.empty() || (row.size() == 2 && row[0].value == row[1].value)) << Show(row);
      }
    });
  }
}

TEST_P(Writes, AWriterKeepsTheCellsBeforeABadOne) {
  const std::unique_ptr<Writer> writer = table().NewWriter();
  EXPECT_ERROR(Code::kBadKey, "unknown column family",
               writer->Write({{"a", "f"}, {"b", "nope"}, {"c", "f"}}));
  EXPECT_EQ(Read(), "");
  writer->Flush();
  writer->Write({{"d", "f"}});
  writer->Discard();
  table().NewWriter({.ignore_unknown_families = true})->Write({{"e", "nope"}, {"e", "f"}});
  EXPECT_EQ(ReadRows(), "a e");
}

TEST_P(Writes, AWriterAppliesNothingTwiceAfterAValueOfTheWrongType) {
  const auto typed = db().CreateTable(
      "typed",
      {.families = {{"n", {.counter = true}}, {.name = "i", .type = {TypeKind::kInteger}}}});
  {
    const std::unique_ptr<Writer> writer = typed->NewWriter();
    writer->Write({{"1", "n", "", "+1"}});
    EXPECT_ERROR(Code::kBadValue, "INTEGER", writer->Write({{"1", "i", "", "abc"}}));
    writer->Write({{"1", "i", "", "7"}});
    writer->Flush();
  }
  EXPECT_EQ(typed->Get("1", "n"), "1");
  EXPECT_EQ(typed->Get("1", "i"), "7");
}

TEST_P(Writes, AWriterFollowsTheSchemaAndRetriesAFailedFlush) {
  const std::unique_ptr<Writer> writer = table().NewWriter();
  writer->Write({{"r", "f", "", "1"}, {"r", "two", "", "dropped"}});
  Alter([](Schema& schema) {
    schema.FindFamily("f")->name = "g";
    schema.FindFamily("two")->dropped = true;
    schema.families.push_back({"new"});
  });
  writer->Write({{"r", "new", "", "2"}});
  db().SetReadOnly(true);
  EXPECT_ERROR(Code::kReadOnly, writer->Flush());
  db().SetReadOnly(false);
  writer->Flush();
  EXPECT_EQ(Read(), "r/g=1 r/new=2");
}

TEST_P(Writes, AWriterTakesMoreThanTheMemoryBudget) {
  Reopen({.memory_bytes = kMinMemoryBytes});
  const std::string value(1000, 'v');
  {
    const std::unique_ptr<Writer> writer = table().NewWriter({.sync_automatic_flushes = false});
    for (int row = 0; row < 40'000; ++row) {
      writer->Write({{fmt::format("{}", row * 7919 % 40'000), "f", "", value}});
    }
    EXPECT_GT(table().CountRows(), 0);
  }
  Reopen();
  EXPECT_EQ(table().CountRows(), 40'000);
}

}  // namespace
}  // namespace colonnade::test
