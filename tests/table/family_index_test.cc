#include <fmt/core.h>

#include <set>
#include <thread>

#include "support/database_test.h"

namespace colonnade::test {
namespace {

using namespace std::chrono_literals;

class FamilyIndexes : public DatabaseTest {
 protected:
  void SetUp() override {
    CreateTable({.families = {{"a", {.max_versions = 1}, "", true, true},
                              {"b", {.max_versions = 2, .ttl_seconds = 60}, "", true},
                              {"note"}}});
  }

  // Returns the cells of the rows that the predicates select.
  std::string ReadWhole(ScanSpec spec) {
    spec.predicates_select_rows = true;
    return Read(spec);
  }

  static ColumnPredicate Is(const char* family, std::string value) {
    return {family, {}, Pattern::Exact(std::move(value))};
  }
};
AT_EVERY_LOCATION(FamilyIndexes);

TEST_P(FamilyIndexes, OnlyALiveVersionQualifiesItsRow) {
  table().Write({{"expired", "b", "", "x"}});
  clock().Advance(61s);
  table().Write({{"expired", "note"},
                 {"deleted", "a", "", "x"},
                 DeleteRow("deleted"),
                 {"replaced", "a", "", "x"},
                 {"replaced", "a", "", "y"},
                 {"surplus", "b", "", "x"},
                 {"surplus", "b", "", "y"},
                 {"surplus", "b", "", "z"},
                 {"older", "b", "", "x"},
                 {"older", "b", "", "y"}});
  AtEveryStage([&] {
    EXPECT_EQ(
        ReadWhole(
            {.versions = 1, .predicates = {Is("a", "x"), Is("b", "x")}, .return_deletes = true}),
        "older/b=y");
  });
}

TEST_P(FamilyIndexes, EveryOtherStepStillApplies) {
  for (const char* row : {"r", "s"}) {
    table().Write({{row, "a", "", "x", 5}, {row, "note", "p", "1", 6}, {row, "note", "q", "2", 7}});
  }
  const std::vector predicates = {Is("a", "x")};
  EXPECT_EQ(ReadWhole({.row_regexp = "s", .value_regexp = "2", .predicates = predicates}),
            "s/note:q=2");
  EXPECT_EQ(ReadWhole({.start_time = 7, .predicates = predicates}), "r/note:q=2 s/note:q=2");
  EXPECT_EQ(ReadWhole({.predicates = predicates, .cell_limit = 3, .cell_limit_per_family = 1}),
            "r/a=x r/note:p=1 s/a=x");
  EXPECT_EQ(
      ReadWhole({.cell_intervals = {{{"r", "note", "q"}, {"s", "a"}}}, .predicates = predicates}),
      "r/note:q=2 s/a=x");
}

TEST_P(FamilyIndexes, FindEveryMatchOfARegexpAndOfALongValue) {
  const std::string long_value(1000, 'v');
  table().Write({{"1", "a", "", "ab"},
                 {"2", "a", "", "xc"},
                 {"3", "a", "", long_value + "1"},
                 {"4", "a", "", long_value + "2"},
                 {"5", "a", "size"}});
  EXPECT_EQ(ReadRows({.predicates = {{"a", {}, Pattern::Regex("^ab|c")}}}), "1 2");
  EXPECT_EQ(ReadRows({.predicates = {Is("a", long_value + "2")}}), "4");
  EXPECT_EQ(ReadRows({.predicates = {{"a", Pattern::Prefix("si")}}}), "5");
}

TEST_P(FamilyIndexes, AnAddedIndexCoversOlderRowsAndChangesNoAnswer) {
  table().Write({{"r", "note", "", "x"}, {"r", "a", "", "1"}, {"s", "note", "", "y"}});
  const auto check = [&] {
    EXPECT_EQ(Read({.predicates = {Is("note", "x")}}), "r/note=x");
    EXPECT_EQ(ReadWhole({.predicates = {Is("note", "x")}}), "r/a=1 r/note=x");
  };
  check();
  Alter([](Schema& schema) { schema.FindFamily("note")->value_index = true; });
  AtEveryStage(check);
  table().RebuildIndexes();
  check();
  Alter([](Schema& schema) { schema.FindFamily("a")->qualifier_index = false; });
  EXPECT_ERROR(Code::kNothingToDo, table().RebuildIndexes(IndexKinds::kQualifier));
}

TEST_P(FamilyIndexes, PagesCutBySizeLoseNoHit) {
  const std::string body(200'000, 'b');
  {
    const std::unique_ptr<Writer> writer = table().NewWriter();
    for (int row = 0; row < 300; ++row) {
      writer->Write({{std::to_string(row), "a", "", "x"}, {std::to_string(row), "note", "", body}});
    }
  }
  AtEveryStage([&] {
    std::multiset<std::string> rows;
    for (const CellView& cell : table().Scan({.columns = {{"note"}},
                                              .predicates = {Is("a", "x")},
                                              .predicates_select_rows = true})) {
      rows.emplace(cell.row);
    }
    EXPECT_EQ(rows.size(), 300);
    EXPECT_EQ(std::set(rows.begin(), rows.end()).size(), 300);
  });
}

TEST_P(FamilyIndexes, ALimitDoesNotEndAnIntersection) {
  {
    const std::unique_ptr<Writer> writer = table().NewWriter();
    for (int row = 1; row <= 1000; ++row) {
      writer->Write({{fmt::format("{:04}", row), "a", "", "1"}});
    }
    for (const char* row : {"0999", "1000", "2000"}) writer->Write({{row, "b", "", "1"}});
  }
  AtEveryStage([&] {
    const auto after = [&](const std::string& row) {
      return ReadRows({.row_intervals = {{row, "", false}},
                       .predicates = {Is("a", "1"), Is("b", "1")},
                       .and_predicates = true,
                       .row_limit = 1});
    };
    EXPECT_EQ(after("") + " " + after("0999") + " " + after("1000"), "0999 1000 ");
  });
}

TEST_P(FamilyIndexes, MovesAndFlushesHideNoHit) {
  Table& shared = table();
  {
    const std::unique_ptr<Writer> writer = shared.NewWriter();
    for (int row = 0; row < 1000; ++row) writer->Write({{std::to_string(row), "a", "", "1"}});
  }
  const std::jthread mover([&](const std::stop_token& stop) {
    for (int turn = 0; !stop.stop_requested(); ++turn) {
      const std::string row = std::to_string(turn * 37 % 1000);
      shared.Write({DeleteRow(row), {row, turn % 3 == 0 ? "a" : "b", "", "1"}});
    }
  });
  const std::jthread flusher([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) shared.Compact(Compaction::kFlush);
  });
  for (int round = 0; round < 30; ++round) {
    EXPECT_EQ(Collect(shared.Scan({.predicates = {Is("a", "1"), Is("b", "1")}})).size(), 1000);
  }
}

}  // namespace
}  // namespace colonnade::test
