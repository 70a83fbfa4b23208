#include <fmt/core.h>

#include <thread>

#include "support/database_test.h"

namespace colonnade::test {
namespace {

using namespace std::chrono_literals;

class Scans : public DatabaseTest {
 protected:
  void SetUp() override {
    CreateTable(
        {.families = {{"sum", {.counter = true}}, {"f"}, {"g", {.ttl_seconds = 60}, "other"}},
         .groups = {{"default"}, {"other"}}});
  }

  void WriteRows(int count, const std::string& family, const std::string& value) {
    const std::unique_ptr<Writer> writer = table().NewWriter();
    for (int row = 0; row < count; ++row) {
      writer->Write({{fmt::format("{:07}", row), family, "", value}});
    }
    writer->Flush();
  }
};
AT_EVERY_LOCATION(Scans);

TEST_P(Scans, ABadSpecificationFailsBeforeAnyCell) {
  table().Write({{"a", "f"}});
  const auto scan = [&](const ScanSpec& spec) { table().Scan(spec); };
  const Pattern bad = Pattern::Regex("(");
  EXPECT_ERROR(Code::kBadScanSpec, "after the end row",
               scan({.row_intervals = {{"a", "b"}, {"b", "a"}}}));
  EXPECT_ERROR(Code::kBadScanSpec, "excludes both",
               scan({.row_intervals = {{"a", "a", false, false}}}));
  EXPECT_ERROR(Code::kBadCellInterval, "after the end column",
               scan({.cell_intervals = {{}, {{"a", "f", "y"}, {"a", "f", "x"}}}}));
  EXPECT_ERROR(Code::kBadCellInterval, "after the end column",
               scan({.cell_intervals = {{{"a", "g"}, {"a", "f"}}}}));
  EXPECT_ERROR(Code::kUnknownFamily, "nope", scan({.columns = {{"nope"}}}));
  EXPECT_ERROR(Code::kBadScanSpec, "invalid regular expression", scan({.columns = {{"f", bad}}}));
  EXPECT_ERROR(Code::kBadScanSpec, "invalid regular expression",
               scan({.predicates = {{"f", {}, bad}}}));
  EXPECT_ERROR(Code::kBadScanSpec, "needs a family", scan({.predicates = {{""}}}));
  EXPECT_ERROR(Code::kBadScanSpec, "cannot test the counter", scan({.predicates = {{"sum"}}}));
  EXPECT_ERROR(Code::kBadScanSpec, "is in no predicate",
               scan({.columns = {{"g"}}, .predicates = {{"f"}}}));
  EXPECT_ERROR(Code::kBadScanSpec, "not both", scan({.row_offset = 1, .cell_offset = 1}));
  EXPECT_ERROR(Code::kBadScanSpec, "cannot be negative", scan({.row_limit = -1}));
}

TEST_P(Scans, CellIntervalsWithinOneRowRunToTheEdgeThatTheyName) {
  table().Write({{"a", "f"}, {"r", "f", "p"}, {"r", "f", "q"}, {"r", "g"}});
  EXPECT_EQ(Read({.cell_intervals = {{{"r", "f", "q"}, {"r", "f"}}}}), "r/f:q=");
  EXPECT_EQ(Read({.cell_intervals = {{{"r", "f", "q"}, {"r"}}}}), "r/f:q= r/g=");
  EXPECT_EQ(Read({.cell_intervals = {{{"r"}, {"r", "f", "p"}}}}), "r/f:p=");
  EXPECT_EQ(Read({.cell_intervals = {{{"r", "f", ""}, {"r", "f", std::nullopt, false}}}}), "");
}

TEST_P(Scans, ACellIntervalReturnsTheMarkersThatCoverItsStart) {
  table().Write({DeleteRow("r", 1),
                 DeleteFamily("r", "f", 2),
                 DeleteColumn("r", "f", "a", 3),
                 {"r", "f", "q"}});
  EXPECT_EQ(Read({.cell_intervals = {{{"r", "f", "q"}, {"r"}}}, .return_deletes = true}),
            "r!row r/f!family r/f:q=");
}

TEST_P(Scans, GatheredRowsComeLastInOrderFromEveryGroup) {
  table().Write({{"a", "f"}, {"a", "g"}, {"b", "f"}, {"b", "g"}, {"z", "f"}});
  EXPECT_EQ(Read({.row_intervals = {{"b", "b", false, false}, {"y", ""}, {"a", "a"}, {"b", "b"}},
                  .cell_limit = 3,
                  .scan_and_filter_rows = true}),
            "z/f= a/f= a/g= b/f=");
}

TEST_P(Scans, StepsRunInTheirOrder) {
  table().Write(
      {{"a", "sum", "", "5"}, {"a", "f", "", "old"}, {"a", "f", "", "new"}, {"b", "f", "", "x"}});
  EXPECT_EQ(Read({.versions = 1, .value_regexp = "old"}), "a/sum=5");
  EXPECT_EQ(Read({.predicates = {{"f", {}, Pattern::Exact("x")}}, .keys_only = true}), "b/f=");
  EXPECT_EQ(Read({.cell_offset = 2, .row_limit = 1, .cell_limit_per_family = 1}), "b/f=x");
  EXPECT_EQ(Read({.columns = {{"f"}, {"f", Pattern::Exact("q")}}, .versions = 1}), "a/f=new b/f=x");
}

TEST_P(Scans, UnindexedPredicatesSelectCells) {
  table().Write({{"a", "f", "p", std::string_view("x\0y", 3)},
                 {"a", "f", "q", "1"},
                 {"a", "g", "", "2"},
                 {"b", "f", "p", "1"}});
  const ColumnPredicate f{"f", {}, Pattern::Exact("1")};
  EXPECT_EQ(Read({.predicates = {f, {"g"}}}), "a/f:q=1 a/g=2 b/f:p=1");
  EXPECT_EQ(Read({.predicates = {f, {"g"}}, .and_predicates = true}), "a/f:q=1 a/g=2");
  EXPECT_EQ(Read({.columns = {{"f", Pattern::Exact("p")}}, .predicates = {f}}), "b/f:p=1");
  EXPECT_EQ(ReadRows({.predicates = {{"f", {}, Pattern::Regex("y$")}}}), "a");
}

TEST_P(Scans, ASnapshotKeepsItsCellsItsSchemaAndItsTime) {
  table().Write({{"r", "f", "", "1"}, {"r", "g", "", "2"}});
  const auto snapshot = db().TakeSnapshot();
  table().Write({DeleteFamily("r", "f")});
  clock().Advance(1h);
  Alter([](Schema& schema) { schema.FindFamily("f")->name = "renamed"; });
  table().Compact();
  EXPECT_EQ(Read({}, {snapshot}), "r/f=1 r/g=2");
  EXPECT_EQ(Read(), "");
  EXPECT_ERROR(Code::kBadSnapshot, "another database",
               Read({}, {TestDatabase(GetParam())->TakeSnapshot()}));
}

TEST_P(Scans, CompactionTakesNothingFromAnOpenScan) {
  WriteRows(10'000, "g", std::string(500, 'v'));
  Stream<CellView> cells = table().Scan();
  int count = 0;
  while (count < 10 && cells.Next() != nullptr) ++count;
  clock().Advance(61s);
  table().Compact();
  while (cells.Next() != nullptr) ++count;
  EXPECT_EQ(count, 10'000);
  std::move(cells).Release().reset();
  AtEveryStage([&] { EXPECT_EQ(table().CountRows(), 0); });
}

TEST_P(Scans, AKillEndsAFilterThatMatchesNothing) {
  WriteRows(2000, "f", std::string(1000, 'v'));
  // It would take hours to finish.
  const ScanSpec endless{.row_intervals = std::vector<RowInterval>(500'000),
                         .value_regexp = "[a-u]"};
  const std::unique_ptr<TrackedQuery> query = db().TrackQuery("endless");
  query->AddRows(3);
  Stream<CellView> cells = table().Scan(endless, {.stop = query->stop_token()});
  const std::vector<QueryStatus> listed = db().Queries();
  ASSERT_EQ(listed.size(), 1);
  EXPECT_EQ(listed[0].text, "endless");
  EXPECT_EQ(listed[0].rows, 3);
  const std::jthread killer([&] {
    std::this_thread::sleep_for(50ms);
    db().KillQuery(listed[0].id);
  });
  EXPECT_ERROR(Code::kCancelled, cells.Next());
  EXPECT_ERROR(Code::kCancelled, table().CountRows({}, {.stop = query->stop_token()}));
  EXPECT_ERROR(Code::kQueryNotFound, db().KillQuery(listed[0].id + 1));
  cells.source().Close();
  EXPECT_TRUE(Eventually([&] { return OpenSnapshots() == 0; }));
}

TEST_P(Scans, ALargeTableHasSplitsAndIsCountedAcrossThem) {
  Reopen({.memory_bytes = size_t{128} << 20});
  Alter([](Schema& schema) { schema.FindGroup("default")->options.compressor = "none"; });
  WriteRows(100'000, "f", std::string(1000, 'v'));
  const std::vector<Split> splits = table().Splits();
  ASSERT_GT(splits.size(), 1);
  EXPECT_EQ(splits.front().start_row + splits.back().end_row, "");
  for (size_t at = 1; at < splits.size(); ++at) {
    EXPECT_EQ(splits[at].start_row, splits[at - 1].end_row);
  }
  EXPECT_EQ(table().CountRows(), 100'000);
  EXPECT_EQ(table().CountRows({.row_intervals = {{"0000010", ""}, {"0000005", "0099000"}}}),
            99'995);
  EXPECT_ERROR(Code::kBadScanSpec, "takes no limit", table().CountRows({.row_limit = 1}));
}

}  // namespace
}  // namespace colonnade::test
