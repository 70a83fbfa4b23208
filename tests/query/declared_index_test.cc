#include <fmt/core.h>

#include <thread>

#include "engine/rocksdb/rocksdb_engine.h"
#include "hql/session_test.h"

namespace colonnade::test {
namespace {

using namespace std::literals;

class DeclaredIndexes : public DatabaseTest {
 protected:
  std::string Rows(const RowQuery& query) {
    Selection<CellView> cells = table().Select(query);
    summary_ = cells.summary();
    return ShowRows(Collect(std::move(cells)));
  }

  std::shared_ptr<const QuerySummary> summary_;
};

AT_EVERY_LOCATION(DeclaredIndexes);

TEST_P(DeclaredIndexes, CopiedColumnsAnswerWithoutTheTable) {
  CreateTable({.families = {{"city"}, {"name"}}});
  table().CreateIndex({.name = "i", .columns = {{{"city"}}}, .include = {{"name"}}});
  table().Write({{"1", "city", "", "Oslo"},
                 {"1", "name", "", "old"},
                 {"1", "name", "", "new"},
                 {"2", "city", "", "Oslo"}});
  RowQuery query{
      .columns = {{"name", Pattern::Exact("")}}, .where = Where("city") == "Oslo", .versions = 1};
  AtEveryStage([&] {
    EXPECT_EQ(Collect(table().Select(query)),
              Collect(table().Scan({.columns = {{"name"}}, .versions = 1})));
    EXPECT_EQ(Rows(query), "1");
    EXPECT_EQ(summary_->counters.rows_fetched, 0);
    EXPECT_EQ(Show(table().OpenIndex("i")->Read()[0].copies), "1/city=Oslo 1/name=new");
  });
  query.versions = 0;
  EXPECT_EQ(Show(Collect(table().Select(query))), "1/name=new 1/name=old");
}

TEST_P(DeclaredIndexes, AnotherColumnsWriteRevivesNoExpiredEntry) {
  CreateTable({.families = {{"city", {.ttl_seconds = 60}}, {"note"}}});
  table().CreateIndex({.name = "i", .columns = {{{"city"}}}, .order_by = {{Term::Value("note")}}});
  table().Write({{"r", "city", "", "Oslo"}});
  EXPECT_EQ(Rows({.where = Where("city") == "Oslo"}), "r");
  clock().Advance(61s);
  table().Write({{"r", "note", "", "n"}});
  AtEveryStage([&] {
    EXPECT_EQ(Rows({.where = Where("city") == "Oslo"}), "");
    EXPECT_EQ(table().OpenIndex("i")->Count() + table().VerifyIndexes().fault_count, 0);
  });
}

TEST_P(DeclaredIndexes, RefuseATtlThatWouldMoveAnEntry) {
  CreateTable({.families = {{"a"},
                            {"b"},
                            {"brief", {.ttl_seconds = 9}},
                            {"first", {.ttl_seconds = 9, .oldest_first = true}}}});
  for (const IndexDefinition& index :
       std::vector<IndexDefinition>{{"i", {{{"a"}}, {{"brief"}}}},
                                    {"i", {{{"first"}}}},
                                    {"i", {}, {{Term::Value("brief")}}},
                                    {"i", {{{"a"}}}, {}, {{"brief"}}}}) {
    EXPECT_ERROR(Code::kIncompatibleOptions, "cannot follow the expiry",
                 table().CreateIndex(index));
  }
  EXPECT_ERROR(Code::kUnknownFamily, "unknown column family",
               table().CreateIndex({"i", {{{"z"}}}}));
  table().CreateIndex({"i", {{{"a"}}, {{"b"}}}});
  EXPECT_ERROR(Code::kIncompatibleOptions, "cannot follow the expiry",
               Alter([](Schema& schema) { schema.FindFamily("b")->options.ttl_seconds = 9; }));
}

TEST_P(DeclaredIndexes, FollowTheirFamilies) {
  CreateTable({.families = {{"a"}, {"b"}}});
  table().CreateIndex({"of_a", {{{"a"}}}});
  table().CreateIndex({"of_b", {{{"b"}}}});
  table().Write({{"r", "a", "", "1"}, {"r", "b", "", "2"}});
  Alter([](Schema& schema) {
    schema.FindFamily("a")->name = "c";
    schema.FindFamily("b")->dropped = true;
  });
  EXPECT_EQ(table().Indexes(), (std::vector<IndexDefinition>{{"of_a", {{{"c"}}}}}));
  EXPECT_EQ(table().OpenIndex("of_a", Where("c") == "1")->Count(), 1);
}

TEST_P(DeclaredIndexes, AreBuiltAndRebuiltWhileWritesGoOn) {
  CreateTable({.families = {{"a"}, {"b"}}});
  {
    const std::unique_ptr<Writer> writer = table().NewWriter();
    for (int n = 0; n < 20'000; ++n) {
      writer->Write({{std::to_string(n), "a", "", std::to_string(n % 7)}});
    }
  }
  {
    const std::jthread changer([this](const std::stop_token& stop) {
      for (int64_t n = 0; !stop.stop_requested(); ++n) {
        const std::string row = std::to_string(n * 7919 % 21'000);
        table().Write(
            {n % 5 == 0 ? DeleteRow(row) : CellView{row, n % 2 == 0 ? "a" : "b", "", "3"}});
      }
    });
    table().CreateIndex({"i", {{{"a"}}}, {{Term::Value("b")}}});
    EXPECT_EQ(table().VerifyIndexes().faults, std::vector<IndexFault>());
    table().RebuildIndexes();
  }
  EXPECT_EQ(table().VerifyIndexes().fault_count, 0);
  EXPECT_EQ(table().OpenIndex("i")->Count(), table().CountRows({.columns = {{"a"}}}));
}

TEST_P(DeclaredIndexes, ABuildThatIsStoppedLeavesNone) {
  CreateTable({.families = {{"a"}}});
  table().Write({{"r", "a", "", "1"}});
  std::stop_source stop;
  stop.request_stop();
  EXPECT_ERROR(Code::kCancelled, table().CreateIndex({"i", {{{"a"}}}}, stop.get_token()));
  EXPECT_TRUE(table().Indexes().empty());
}

TEST_P(DeclaredIndexes, LargeRowsLoseNoHits) {
  CreateTable({.families = {{"tag"}, {"body"}}});
  table().CreateIndex({"i", {{{"tag"}}}});
  for (int n = 100; n < 400; ++n) {
    table().Write({{std::to_string(n), "tag", "", "x"},
                   {std::to_string(n), "body", "", std::string(200'000, 'b')}});
  }
  RowQuery page{.where = Where("tag") == "x", .limit = 5, .after = ""};
  std::string rows;
  for (; page.after; page.after = summary_->next_page) rows += Rows(page) + " ";
  EXPECT_EQ(rows, ReadRows({.keys_only = true}) + " ");
}

TEST_P(DeclaredIndexes, WithoutOneSortsAndGroupingsSpill) {
  Reopen({.memory_bytes = kMinMemoryBytes});
  CreateTable({.families = {{"a"}}});
  constexpr int kRows = 60'000;
  const auto value = [](int n) { return fmt::format("{:x<400}", 100'000 + n); };
  {
    const std::unique_ptr<Writer> writer = table().NewWriter();
    for (int n = 0; n < kRows; ++n) {
      writer->Write({{std::to_string(n), "a", "", value(n * 7919 % (kRows / 2))}});
    }
  }
  int sorted = 0;
  for (const CellView& cell : table().Select({.order_by = {{Term::Value("a")}}})) {
    ASSERT_EQ(cell.value, value(sorted++ / 2));
  }
  int groups = 0;
  for (const ResultLine& line : table().SelectLines(
           {.fields = {Term::Value("a"), Term::CountRows()}, .group_by = {Term::Value("a")}})) {
    ASSERT_EQ(line.fields, (decltype(line.fields){value(groups++), "2"}));
  }
  EXPECT_EQ(std::pair(sorted, groups), std::pair(kRows, kRows / 2));
}

TEST(Verify, NamesMissingAndSurplusEntriesAndRebuildRepairsThem) {
  const TempDirectory directory;
  const Options options{.memory_bytes = kMinMemoryBytes};
  {
    const auto table =
        Database::Open(directory.path(), options)->CreateTable("t", {.families = {{"a"}}});
    table->CreateIndex({"i", {{{"a"}}}});
    table->Write({{"r", "a", "", "1"}});
  }
  {
    const std::unique_ptr<Engine> engine = OpenRocksDbEngine(directory.path(), options);
    engine->Transact({}, Durability::kDurable, [](EngineTransaction& transaction) {
      const Space index{kFirstFreeSpaceId + 2};  // After the markers and the cells.
      transaction.Erase(index, "=1\0r\0"sv);
      transaction.Put(index, "=1\0s\0"sv, "");
    });
  }
  hql::Session session(Database::Open(directory.path(), options));
  std::string printed;
  EXPECT_ERROR(Code::kCorruption, "REBUILD",
               hql::Result result = session.Execute("VERIFY INDICES t");
               for (const std::string& line : *result.lines) printed += line + "\n");
  EXPECT_NE(printed.find("missing entry of i for the row \"r\""), std::string::npos) << printed;
  EXPECT_NE(printed.find("surplus entry of i for the row \"s\""), std::string::npos) << printed;
  session.Execute("REBUILD INDICES t");
  EXPECT_EQ(*session.Execute("VERIFY INDICES t").lines->Next(), "ok");
}

}  // namespace
}  // namespace colonnade::test
