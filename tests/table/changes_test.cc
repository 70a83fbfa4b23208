#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "support/database_test.h"
#include "support/printed.h"
#include "support/replay.h"
#include "support/seed.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

using namespace std::chrono_literals;

std::vector<Change> ChangesOf(const std::shared_ptr<Table>& table,
                              const ChangeOptions& options = {}) {
  std::vector<Change> changes;
  for (const Change& change : FollowChanges(table, options)) changes.push_back(change);
  return changes;
}

class Changes : public DatabaseTest {
 protected:
  std::string Run(std::string_view statement) { return Printed(shared_db(), statement); }

  // Returns a line for each change since the last call.
  std::string Next() {
    std::string lines;
    for (const Change& change : ChangesOf(db().OpenTable("t"), {.after = token_})) {
      lines += change.kind == Change::Kind::kTruncate ? "truncate\n"
               : change.has_values
                   ? fmt::format("{} > {}\n", Show(change.before), Show(change.after))
                   : change.row + " without values\n";
      token_ = change.token;
    }
    return lines;
  }

  std::string token_;
};
AT_EVERY_LOCATION(Changes);

TEST_P(Changes, HaveTheTouchedColumnsBeforeAndAfter) {
  Run("CREATE TABLE t (f, g, n COUNTER) CHANGE_STREAM 7 DAYS");
  table().Write({{"a", "f", "", "1"}, {"a", "g", "q", "2"}, {"a", "n", "", "+3"}});
  table().Write({{"a", "f", "", "4"}, {"a", "n", "", "+1"}});
  EXPECT_EQ(Next(), " > a/f=1 a/g:q=2 a/n=3\na/f=1 a/n=3 > a/f=4 a/n=4\n");
  EXPECT_FALSE(table().CheckAndMutate("a", {{"f", "", "0"}}, {{"a", "f", "", "5"}}));
  EXPECT_ERROR(Code::kBadKey, "counter", table().Write({{"a", "f", "", "5"}, {"a", "n", "", "x"}}));
  table().Write({DeleteRow("absent")});
  EXPECT_EQ(Next(), "");
  Reopen();
  table().Write({DeleteFamily("a", "g")});
  Run("DELETE FROM t WHERE ROW = 'a'");
  EXPECT_EQ(Next(), "a/g:q=2 > \na/f=4 a/n=4 > \n");
  const CellBatch wide = WideRow("f");
  table().Write(std::vector(wide.begin(), wide.end()));
  token_ = table().ChangeToken();
  table().Write({DeleteRow("r")});
  Run("TRUNCATE t");
  EXPECT_EQ(Next(), "r without values\ntruncate\n");
}

TEST_P(Changes, OfTypedRowsShareTheIdOfTheirTransaction) {
  Run("CREATE TABLE t (k INTEGER PRIMARY KEY, a TEXT, b DOUBLE) CHANGE_STREAM 1 HOUR");
  Run("CREATE TABLE u LIKE t");
  Run("INSERT INTO t VALUES (1, 'x', NULL)");
  const auto undone = db().Begin();
  Printed(undone, "DELETE FROM t");
  undone->Rollback();
  db().Transact([](const std::shared_ptr<Transaction>& transaction) {
    Printed(transaction, "UPDATE t SET b = 1.5");
    Printed(transaction, "UPDATE t SET b = b * 3, a = NULL");
    Printed(transaction, "INSERT INTO u VALUES (2, 'y', 0)");
  });
  EXPECT_EQ(Next(), " > 1/k=1 1/a=x\n1/a=x > 1/b=4.5\n");
  const std::vector<Change> changes = ChangesOf(db().OpenTable("t"));
  EXPECT_NE(changes.at(0).transaction, changes.at(1).transaction);
  EXPECT_EQ(changes.at(1).transaction, ChangesOf(db().OpenTable("u")).at(0).transaction);
  EXPECT_EQ(changes.at(1).time, clock().now());
  EXPECT_THAT(Run("SHOW CREATE TABLE u"), testing::HasSubstr(") CHANGE_STREAM 3600 SECONDS;"));
}

TEST_P(Changes, RefuseATokenThatWouldLeaveAGap) {
  Run("CREATE TABLE t (f)");
  EXPECT_ERROR(Code::kInvalidOperation, "SET CHANGE_STREAM", Next());
  Run("ALTER TABLE t SET CHANGE_STREAM 1 DAY");
  const std::string oldest = table().ChangeToken();
  table().Write({{"a", "f", "", "1"}});
  EXPECT_EQ(Next(), " > a/f=1\n");
  clock().Advance(25h);
  table().Write({{"b", "f", "", "2"}});
  table().Compact();
  EXPECT_ERROR(Code::kTokenExpired, "older", table().ReadChanges({oldest}));
  EXPECT_EQ(ChangesOf(db().OpenTable("t")).size(), 1);
  EXPECT_EQ(Next(), " > b/f=2\n");

  Run("CREATE TABLE u LIKE t");
  EXPECT_ERROR(Code::kBadToken, "another table", db().OpenTable("u")->ReadChanges({token_}));
  EXPECT_ERROR(Code::kBadToken, table().ReadChanges({token_.substr(1)}));
  Run("ALTER TABLE t SET CHANGE_STREAM OFF");
  EXPECT_ERROR(Code::kTokenExpired, "turned off", Next());
  Run("ALTER TABLE t SET CHANGE_STREAM 1 DAY");
  EXPECT_ERROR(Code::kTokenExpired, "been off", Next());
}

TEST(ChangeToken, FromBeforeARestoreIsRefused) {
  const TempDirectory directory;
  const auto database = Database::Open(directory / "data");
  const auto table = database->CreateTable("t", {.families = {{"f"}}, .change_stream_seconds = 60});
  table->Write({{"a", "f", "", "1"}});
  database->Backup(directory / "backups");
  RestoreBackup(directory / "backups", directory / "restored");
  const auto restored = Database::Open(directory / "restored")->OpenTable("t");
  EXPECT_ERROR(Code::kTokenExpired, "restored", restored->ReadChanges({table->ChangeToken()}));
  EXPECT_EQ(ChangesOf(restored).size(), 1);
}

TEST_P(Changes, WakeAFollowerWhichCanBeStopped) {
  Run("CREATE TABLE t (f) CHANGE_STREAM 1 DAY");
  const std::stop_source stop;
  Stream<Change> follower =
      FollowChanges(db().OpenTable("t"), {.wait = std::nullopt, .stop = stop.get_token()});
  const std::jthread writer([table = db().OpenTable("t")] { table->Write({{"a", "f", "", "1"}}); });
  EXPECT_EQ(follower.Next()->row, "a");
  std::stop_source(stop).request_stop();
  EXPECT_ERROR(Code::kCancelled, follower.Next());
}

// Makes one write of any kind, or one change of schema.
void Disturb(const std::shared_ptr<Database>& database, std::mt19937_64& random, bool may_alter) {
  const auto table = database->OpenTable("t");
  const std::string row = std::to_string(random() % 8);
  const std::string value = std::to_string(random() % 100);
  switch (random() % 16) {
    case 0:
      return table->Write({DeleteRow(row)});
    case 1:
      return table->Write({DeleteFamily(row, "all"), {row, "all", "q", value}});
    case 2:
      return table->Write({{row, "all", "", value, static_cast<Timestamp>(random() % 5)},
                           DeleteVersion(row, "all", "", 3)});
    case 3: {
      const auto writer = table->NewWriter();
      for (int number = 0; number < 60; ++number)
        writer->Write({{std::to_string(number), "one", "", value}});
      return writer->Flush();
    }
    case 4:
      return database->Transact([&](const std::shared_ptr<Transaction>& transaction) {
        const auto own = transaction->OpenTable("t");
        own->Write({{"0", "one", "", own->Get(row, "one").value_or("none")}, {row, "n", "", "-1"}});
      });
    case 5:
      if (may_alter) {
        Schema schema = table->GetSchema();
        schema.FindFamily("all")->options.max_versions = random() % 4;
        schema.families.push_back({fmt::format("f{}", schema.families.size())});
        table->Alter(schema);
        table->Write({{row, schema.families.back().name, "", value}});
      }
      return;
    case 6:
      if (may_alter && random() % 3 == 0) Printed(database, "TRUNCATE t");
      return;
    default:
      return table->Write(
          {{row, "all", value.substr(0, 1), value}, {row, "one", "", value}, {row, "n", "", "+2"}});
  }
}

TEST_P(Changes, RebuildTheirTableFromASnapshot) {
  Reopen({.bulk_commit_bytes = 2048});
  Run("CREATE TABLE t (all, one MAX_VERSIONS 1, n COUNTER, INDEX one) CHANGE_STREAM 1 DAY");
  std::vector<std::jthread> writers;
  for (int number = 0; number < 3; ++number) {
    writers.emplace_back([number, database = shared_db()] {
      std::mt19937_64 random(TestSeed() + number);
      for (int step = 0; step < 80; ++step) Disturb(database, random, number == 0);
    });
    if (number == 0) writers[0].join();  // The later two meet the snapshot, and do not alter.
  }
  auto snapshot = db().TakeSnapshot();
  token_ = table().ChangeToken({snapshot});
  const TestDatabase other;
  const auto copy = other->CreateTable("t", table().GetSchema());
  for (Cell cell : Collect(table().Scan({}, {snapshot}))) {
    if (cell.family == "n") cell = {cell.row, "n", "", "=" + cell.value};
    copy->Write({cell.view()});
  }
  snapshot.reset();
  std::mt19937_64 random(TestSeed() + 3);
  for (int step = 0; step < 100; ++step) Disturb(shared_db(), random, /*may_alter=*/true);
  writers.clear();

  const std::vector<Change> changes =
      ChangesOf(db().OpenTable("t"), {.after = token_, .with_schemas = true});
  for (const Change& change : changes) {
    for (const Cell& cell : change.before)
      ASSERT_EQ(copy->Get(cell.row, cell.family, cell.qualifier), cell.value);
    Replay(change, *copy);
    for (const Cell& cell : change.after)
      ASSERT_EQ(copy->Get(cell.row, cell.family, cell.qualifier), cell.value);
  }
  EXPECT_EQ(Show(Collect(copy->Scan())), Read());
  ASSERT_GT(changes.size(), 100);
  const size_t middle = changes.size() / 2;
  Reopen();
  EXPECT_TRUE(
      ChangesOf(db().OpenTable("t"), {.after = changes[middle].token, .with_schemas = true}) ==
      std::vector(changes.begin() + static_cast<ptrdiff_t>(middle) + 1, changes.end()));
}

}  // namespace
}  // namespace colonnade::test
