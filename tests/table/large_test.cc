// Faults that other databases have shipped, and that show only with much data.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "colonnade/hql.h"
#include "colonnade/row_cursor.h"
#include "support/database_test.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

// The tests take a fiftieth of their sizes, unless COLONNADE_TEST_PERCENT gives another share.
int64_t Scaled(int64_t size) {
  const char* const percent = std::getenv("COLONNADE_TEST_PERCENT");
  return size * (percent != nullptr ? std::stoi(percent) : 2) / 100;
}

std::string Key(int64_t number) { return fmt::format("{:07}", number); }

class Large : public DatabaseTest {
 protected:
  Large() { CreateTable({.families = {{"f"}}}); }

  template <class Make>
  void WriteMany(int64_t count, Make make) {
    const std::unique_ptr<Writer> writer = table().NewWriter();
    for (int64_t number = 0; number < count; ++number) writer->Write({make(Key(number))});
    writer->Flush();
  }

  void WriteRows(int64_t count) {
    WriteMany(count, [](std::string_view row) { return CellView{row, "f", "", "hay"}; });
  }
};
AT_EVERY_LOCATION(Large);

TEST_P(Large, AMatchAfterAMillionRowsComesBeforeTheEnd) {
  WriteRows(Scaled(1'000'000));
  table().Write({{"last", "f", "", "needle"}});
  AtEveryStage([&] { EXPECT_EQ(Read({.value_regexp = "^ne+dle"}), "last/f=needle"); });
}

TEST_P(Large, DeletedRowsUseUpNoLimitAndTheScanCanBeKilled) {
  const int64_t rows = Scaled(1'000'000);
  WriteRows(rows);
  WriteMany(rows - 2, [](std::string_view row) { return DeleteRow(row); });
  AtEveryStage([&] {
    EXPECT_EQ(ReadRows({.row_limit = 2}), Key(rows - 2) + " " + Key(rows - 1));
    std::stop_source stop;
    Stream<CellView> cells = table().Scan({.row_limit = 2}, {.stop = stop.get_token()});
    stop.request_stop();
    EXPECT_ERROR(Code::kCancelled, cells.Next());
  });
}

TEST_P(Large, ResumingAFinishedReadGivesNothing) {
  for (char row = 'a'; row <= 'z'; ++row) table().Write({{{&row, 1}, "f", "", "v"}});
  AtEveryStage([&] {
    RowQuery query{.where = Where::Row().In({"a", "b"}), .limit = 1};
    for (const char* expected : {"a", "b"}) {
      Selection<CellView> page = table().Select(query);
      const std::shared_ptr<const QuerySummary> summary = page.summary();
      EXPECT_EQ(ShowRows(Collect(std::move(page))), expected);
      query.after = summary->next_page;
    }
    EXPECT_EQ(query.after, std::nullopt);

    const std::shared_ptr<Table> shared = db().OpenTable("t");
    RowCursor first(shared, {.row = "b"}, {.limit = 1});
    ASSERT_NE(first.Next(), nullptr);
    EXPECT_EQ(first.Next(), nullptr);
    EXPECT_EQ(RowCursor(shared, {.row = "b"}, {.token = first.token()}).Next(), nullptr);
  });
}

TEST_P(Large, ScansThatAreAbandonedLeaveNoSnapshot) {
  WriteRows(5000);
  AtEveryStage([&] {
    std::vector<Stream<CellView>> scans;
    while (std::ssize(scans) < Scaled(5000)) {
      ASSERT_NE(scans.emplace_back(table().Scan()).Next(), nullptr);
    }
    scans.clear();
    EXPECT_TRUE(Eventually([&] { return OpenSnapshots() == 0 && db().Queries().empty(); }));
  });
}

TEST_P(Large, ARowOfMillionsOfColumnsIsScannedIndexedDumpedAndDeleted) {
  const int64_t columns = Scaled(5'000'000);
  // Whatever the scale, the row outgrows both the budget and one reply.
  const std::string value(kMaxResultBytes / columns + 1, 'v');
  WriteMany(columns, [&](std::string_view name) { return CellView{"row", "f", name, value}; });
  Alter([](Schema& schema) { schema.FindFamily("f")->qualifier_index = true; });
  AtEveryStage([&] {
    EXPECT_EQ(std::ranges::distance(table().Scan({.keys_only = true})), columns);
    EXPECT_EQ(table().CountRows({.predicates = {{"f", Pattern::Exact(Key(columns - 1))}}}), 1);
    EXPECT_ERROR(Code::kLimitExceeded, "RowCursor", table().GetRow("row"));
  });
  const TempDirectory files;
  const std::string dump = fmt::format("DUMP TABLE t INTO FILE '{}'", files / "dump");
  EXPECT_EQ(hql::Session(shared_db()).Execute(dump).written->cells, columns);
  table().Write({DeleteRow("row")});
  AtEveryStage([&] { EXPECT_EQ(table().CountRows() + table().VerifyIndexes().fault_count, 0); });
}

}  // namespace
}  // namespace colonnade::test
