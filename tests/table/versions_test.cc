// What a table does with the versions of a column beyond Hypertable's rules.
#include <fmt/core.h>

#include <algorithm>

#include "colonnade/cell_batch.h"
#include "model/mutation_rules.h"
#include "support/database_test.h"

namespace colonnade::test {
namespace {

using namespace std::chrono_literals;

constexpr Timestamp kMillisecond = 1'000'000;

class Versions : public DatabaseTest {
 protected:
  std::vector<Timestamp> Times(const ScanSpec& spec = {}) {
    std::vector<Timestamp> times;
    for (const CellView& cell : table().Scan(spec)) times.push_back(cell.timestamp);
    return times;
  }
  int64_t Number(std::string_view family) {
    return DecodeBigEndian(table().Get("r", family).value()).value();
  }
};
AT_EVERY_LOCATION(Versions);

TEST_P(Versions, ALargeEraseSparesBothSidesAndHidesNoLaterWrite) {
  CreateTable({.families = {{.name = "f", .value_index = true}}});
  CellBatch cells;
  for (Timestamp time = 1; time <= 6000; ++time) cells.push_back({"r", "f", "", "old", time});
  table().Write(cells);
  table().Write({EraseVersions("r", "f", "", 3, 5998).view(), {"r", "f", "", "new", 70}});
  AtEveryStage([&] {
    EXPECT_EQ(Times(), (std::vector<Timestamp>{6000, 5999, 70, 2, 1}));
    EXPECT_TRUE(table().VerifyIndexes().faults.empty());
  });
}

TEST_P(Versions, TwoLargeErasesOfOneMutationBothAct) {
  CreateTable({.families = {{"f", {.max_versions = 5001}}}});
  CellBatch cells;
  for (Timestamp time = 1; time <= 10'000; ++time) cells.push_back({"r", "f", "", "", time});
  table().Write(cells);
  table().Write({EraseVersions("r", "f", "", 5001, 9999).view()});
  AtEveryStage([&] { EXPECT_EQ(Times(), (std::vector<Timestamp>{10'000, 5000})); });
}

TEST_P(Versions, ARuleKeepsTheNewestHoweverOldAndAnIndexStillFindsIt) {
  CreateTable(
      {.families = {{.name = "f", .gc_rules = {{.keep = 1, .age_microseconds = 10'000'000}}}}});
  table().CreateIndex({.name = "by_f", .columns = {{{"f"}}}});
  table().Write({{"r", "f", "", "1"}, {"r", "f", "", "2"}});
  EXPECT_EQ(Read(), "r/f=2 r/f=1");
  clock().Advance(11s);
  AtEveryStage([&] {
    EXPECT_EQ(Read(), "r/f=2");
    EXPECT_TRUE(table().VerifyIndexes().faults.empty());
  });
}

TEST_P(Versions, BadRulesAndAggregatesAreRefused) {
  const auto create = [&](const Family& family) {
    db().CreateTable("bad", {.families = {family}});
  };
  EXPECT_ERROR(Code::kBadValue, "keep nothing", create({.name = "f", .gc_rules = {{}}}));
  EXPECT_ERROR(Code::kBadValue, "10,000 years",
               create({.name = "f", .gc_rules = {{1, INT64_MAX}}}));
  EXPECT_ERROR(Code::kBadValue, "negative", create({.name = "f", .gc_rules = {{-1, 5}}}));
  EXPECT_ERROR(Code::kIncompatibleOptions, "COUNTER",
               create({.name = "f", .options = {.counter = true}, .aggregate = Aggregate::kSum}));

  CreateTable({.families = {{"f"}, {.name = "sum", .aggregate = Aggregate::kSum}}});
  EXPECT_ERROR(Code::kBadKey, "has no AGGREGATE",
               table().Write({AggregateInto("r", "f", "", 1, 1).view()}));
  EXPECT_ERROR(Code::kBadKey, "8 bytes", table().Write({{"r", "sum", "", "12"}}));
  EXPECT_ERROR(Code::kInvalidOperation, "AGGREGATE",
               Alter([](Schema& schema) { schema.FindFamily("f")->aggregate = Aggregate::kMax; }));
}

TEST_P(Versions, AggregatesAreSignedAndSumsWrap) {
  CreateTable(
      {.families = {{.name = "sum", .options = {.max_versions = 1}, .aggregate = Aggregate::kSum},
                    {.name = "min", .aggregate = Aggregate::kMin},
                    {.name = "max", .aggregate = Aggregate::kMax}}});
  for (const int64_t input : {int64_t{4}, int64_t{-2}, INT64_MAX}) {
    for (const char* family : {"sum", "min", "max"})
      table().Write({AggregateInto("r", family, "", 7, input).view()});
  }
  AtEveryStage([&] {
    EXPECT_EQ(Number("sum"), INT64_MIN + 1);
    EXPECT_EQ(Number("min"), -2);
    EXPECT_EQ(Number("max"), INT64_MAX);
  });
  table().Write(
      {AggregateInto("r", "sum", "", 8, 5).view(), AggregateInto("r", "sum", "", 6, 1).view()});
  EXPECT_EQ(Number("sum"), 5);
}

TEST_P(Versions, TheChangesOfErasesAndAggregatesRebuildTheTable) {
  CreateTable(
      {.families = {{.name = "sum", .aggregate = Aggregate::kSum}}, .change_stream_seconds = 60});
  for (const Timestamp time : {1, 2, 3, 3})
    table().Write({AggregateInto("r", "sum", "", time, 4).view()});
  table().Write({EraseVersions("r", "sum", "", 2, 2).view()});
  const auto copy = db().CreateTable("copy", table().GetSchema());
  for (const Change& change : FollowChanges(db().OpenTable("t"))) {
    for (const Cell& mutation : change.mutations) copy->Write({mutation.view()});
  }
  EXPECT_EQ(Times(), (std::vector<Timestamp>{3, 1}));
  EXPECT_EQ(Number("sum"), 8);
  EXPECT_EQ(Show(Collect(copy->Scan())), Read());
}

TEST_P(Versions, RoundedWritesReplaceEachOtherAndNoEarlierDeleteHidesThem) {
  CreateTable({.families = {{"all"}, {"two", {.max_versions = 2}}},
               .granularity = Granularity::kMilliseconds});
  clock().Advance(1s + 500us);
  const Timestamp rounded = clock().now() / kMillisecond * kMillisecond;
  for (const Timestamp time : {kAutoTimestamp, kCommitTimestamp}) {
    table().Write({DeleteRow("r", kCommitTimestamp)});
    for (const char* value : {"1", "2"})
      table().Write({{"r", "all", "", value, time}, {"r", "two", "", value, time}});
    EXPECT_EQ(Read(), "r/all=2 r/two=2");
    EXPECT_EQ(Times(), std::vector(2, rounded));
  }
  table().Write({DeleteRow("r", kCommitTimestamp),
                 {"r", "all", "", "named", rounded},
                 {"r", "all", "", "hidden", rounded - kMillisecond}});
  EXPECT_EQ(Read(), "r/all=named");
  const Timestamp ahead = rounded + 5 * kMillisecond;
  table().Write({{"r", "two", "", "ahead", ahead}, {"r", "two", "", "later"}});
  EXPECT_EQ(Times({.columns = {{"two"}}}), (std::vector{ahead + kMillisecond, ahead}));
}

TEST_P(Versions, RowsOfAnyWidthComeBackwardsWithTheirCellsForwards) {
  CreateTable({.families = {{"f"}, {.name = "g", .group = "other"}}, .groups = {{"other"}}});
  CellBatch cells;
  for (const auto& [row, columns] : {std::pair("a", 1500), {"b", 2}, {"c", 600}, {"d", 1}}) {
    for (int column = 0; column < columns; ++column) {
      const std::string qualifier = fmt::format("{:04}", column);
      cells.push_back({row, "f", qualifier, "1", 1});
      cells.push_back({row, "f", qualifier, "2", 2});
      cells.push_back({row, "g", qualifier, "3", 1});
    }
  }
  table().Write(cells);
  for (const int64_t limit : {0, 3, 1100}) {
    std::vector<Cell> expected = Collect(table().Scan({.cell_limit_per_family = limit}));
    std::ranges::stable_sort(expected, std::greater(), &Cell::row);
    EXPECT_TRUE(Collect(table().Scan({.cell_limit_per_family = limit, .reverse_rows = true})) ==
                expected)
        << limit;
  }
  EXPECT_EQ(table().CountRows({.reverse_rows = true}), 4);
  EXPECT_ERROR(Code::kBadScanSpec, "not both", Read({.reverse = true, .reverse_rows = true}));
  EXPECT_ERROR(
      Code::kBadScanSpec, "predicates_select_rows",
      Read({.cell_intervals = {{}}, .predicates_select_rows = true, .reverse_rows = true}));
}

}  // namespace
}  // namespace colonnade::test
