#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "colonnade/database.h"
#include "support/cells.h"
#include "support/errors.h"
#include "support/eventually.h"
#include "support/test_database.h"

namespace colonnade::test {

// The fixture of tests that must pass wherever the database lives. Each test gets a new one.
//
//   class Deletes : public DatabaseTest {};
//   AT_EVERY_LOCATION(Deletes);
//
//   TEST_P(Deletes, TakeTheWholeRow) {
//     CreateTable({.families = {{"f"}}});
//     table().Write({{"a", "f", "q", "1"}, {"b", "f", "q", "2"}, DeleteRow("a")});
//     AtEveryStage([&] { EXPECT_EQ(Read(), "b/f:q=2"); });
//   }
class DatabaseTest : public testing::TestWithParam<Location> {
 protected:
  // The database opens at its first use.
  Database& db() { return *shared_db(); }
  const std::shared_ptr<Database>& shared_db() { return opened().get(); }
  ManualClock& clock() { return opened().clock(); }
  int64_t OpenSnapshots() { return db().Servers().Next()->load->snapshots; }

  // As in TestDatabase, but table() may have been used. The second form also serves to choose the
  // options before the first use.
  void Reopen();
  void Reopen(Options options);

  // Most tests need one table: "/t".
  void CreateTable(const Schema& schema);
  Table& table();
  // Alters it to what `edit` makes of its schema.
  void Alter(const std::function<void(Schema&)>& edit);
  // Scan it, and return Show() with values, Show() with timestamps, and ShowRows().
  std::string Read(const ScanSpec& spec = {}, const ReadOptions& options = {});
  std::string ReadTimed(const ScanSpec& spec = {}, const ReadOptions& options = {});
  std::string ReadRows(const ScanSpec& spec = {}, const ReadOptions& options = {});

  // Runs `check` now, and again after a flush of every table, after a compaction (kReclaim) and
  // after a restart: none of them may change an answer. REQUIRES: as Reopen().
  void AtEveryStage(const std::function<void()>& check);

 private:
  TestDatabase& opened();

  std::optional<TestDatabase> database_;
  std::shared_ptr<Table> table_;
};

// Names a test's instance, so that --gtest_filter='*/local' picks one location.
void PrintTo(const Location& location, std::ostream* out);

}  // namespace colonnade::test

#define AT_EVERY_LOCATION(suite)                                                             \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::ValuesIn(::colonnade::test::EveryLocation()), \
                           ::testing::PrintToStringParamName())
