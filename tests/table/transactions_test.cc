#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "support/database_test.h"
#include "support/printed.h"
#include "support/seed.h"

namespace colonnade::test {
namespace {

using namespace std::chrono_literals;

// The table t starts with the rows (1, 10) and (2, 20). The anomalies have Adya's names.
class Transactions : public DatabaseTest {
 protected:
  void SetUp() override {
    Run("CREATE TABLE t (k INTEGER PRIMARY KEY, v INTEGER)");
    Run("INSERT INTO t VALUES (1, 10), (2, 20)");
  }

  std::string Run(std::string_view statement) { return Printed(shared_db(), statement); }
  static std::string Values(const std::shared_ptr<Database>& database) {
    return Printed(database, "SELECT v FROM t ORDER BY k");
  }
  std::string Values() { return Values(shared_db()); }
};
AT_EVERY_LOCATION(Transactions);

TEST_P(Transactions, NeverInterleaveTheirBlindWrites) {  // G0
  const auto one = db().Begin();
  const auto two = db().Begin();
  one->OpenTable("t")->Write({{"1", "v", "", "11"}});
  two->OpenTable("t")->Write({{"1", "v", "", "12"}, {"2", "v", "", "22"}});
  one->OpenTable("t")->Write({{"2", "v", "", "21"}});
  two->Commit();
  one->Commit();
  EXPECT_EQ(Values(), "11\n21\n");
}

TEST_P(Transactions, ShowNothingThatIsUncommittedOrLaterThanTheirSnapshot) {  // G1a, G1b, G-single
  const auto aborted = db().Begin();
  const auto writer = db().Begin();
  const auto reader = db().Begin();
  Printed(aborted, "UPDATE t SET v = 101");
  Printed(writer, "UPDATE t SET v = v + 1");
  EXPECT_EQ(Values(), "10\n20\n");
  EXPECT_EQ(Printed(reader, "SELECT v FROM t WHERE k = 1"), "10\n");
  aborted->Rollback();
  Printed(writer, "INSERT INTO t VALUES (3, 30)");
  writer->Commit();
  EXPECT_EQ(Values(reader), "10\n20\n");
  reader->Commit();  // It has only read.
  EXPECT_EQ(Values(), "11\n21\n30\n");
}

TEST_P(Transactions, LoseNoUpdate) {  // P4
  const auto one = db().Begin();
  const auto two = db().Begin();
  Printed(one, "UPDATE t SET v = v + 1 WHERE k = 1");
  Printed(two, "UPDATE t SET v = v + 2 WHERE k = 1");
  one->Commit();
  EXPECT_ERROR(Code::kConflict, "has been written", two->Commit());
  EXPECT_TRUE(two->has_ended());
  EXPECT_EQ(Values(), "11\n20\n");
}

TEST_P(Transactions, AllowNoWriteSkewAcrossTables) {  // G1c, G2-item
  Run("CREATE TABLE u (f)");
  const auto one = db().Begin();
  const auto two = db().Begin();
  EXPECT_EQ(one->OpenTable("u")->Get("absent", "f"), std::nullopt);
  EXPECT_EQ(two->OpenTable("t")->Get("1", "v"), "10");
  one->OpenTable("t")->Write({{"1", "v", "", "0"}});
  two->OpenTable("u")->Write({{"absent", "f", "", "0"}});
  two->Commit();
  EXPECT_ERROR(Code::kConflict, "/u", one->Commit());
  EXPECT_EQ(Values(), "10\n20\n");
}

TEST_P(Transactions, MeetPhantomsWithAndWithoutAnIndex) {  // PMP, G2
  for (const char* preparation : {"SELECT 1", "CREATE INDEX by_v ON t (v)"}) {
    Run(preparation);
    const auto one = db().Begin();
    const auto two = db().Begin();
    for (const auto& each : {one, two})
      EXPECT_EQ(Printed(each, "SELECT COUNT(*) FROM t WHERE v = 30"), "0\n");
    Printed(one, "INSERT INTO t VALUES (3, 30)");
    Printed(two, "INSERT INTO t VALUES (4, 30)");
    one->Commit();
    EXPECT_ERROR(Code::kConflict, "has been written", two->Commit());
    EXPECT_EQ(Values(), "10\n20\n30\n");
    Run("DELETE FROM t WHERE k = 3");
  }
}

TEST_P(Transactions, ConflictWithAWriteThroughAnyDoor) {
  const std::function<void()> doors[] = {
      [&] { table().Write({{"1", "v", "", "10"}}); },
      [&] { EXPECT_TRUE(table().CheckAndMutate("1", {}, {{"1", "v", "", "12"}})); },
      [&] {
        const auto writer = table().NewWriter();
        for (int key = 1; key < 500; ++key) writer->Write({{std::to_string(key), "v", "", "13"}});
        writer->Flush();
      },
      [&] { Run("UPDATE t SET v = 14 WHERE k = 1"); },
      [&] { Run("TRUNCATE t"); },
      [&] { Run("INSERT INTO t VALUES (1, 15)"); },
      [&] { table().Write({DeleteRow("1")}); }};
  Reopen({.bulk_commit_bytes = 1024});
  for (const std::function<void()>& write : doors) {
    const auto transaction = db().Begin();
    transaction->OpenTable("t")->Get("1", "v");
    transaction->OpenTable("t")->Write({{"-1", "v", "", "0"}});
    write();
    EXPECT_ERROR(Code::kConflict, transaction->Commit()) << &write - doors;
    EXPECT_EQ(table().Get("-1", "v"), std::nullopt);
  }
}

TEST_P(Transactions, DoNotConflictOverOtherRowsOrBlindIncrements) {
  Run("CREATE TABLE u (n COUNTER)");
  Run("CREATE INDEX by_v ON t (v)");
  const auto one = db().Begin();
  const auto two = db().Begin();
  Printed(one, "UPDATE t SET v = v + 1 WHERE k = 1");
  Printed(two, "UPDATE t SET v = v + 1 WHERE k = 2");
  for (const auto& each : {one, two}) each->OpenTable("u")->Write({{"hits", "n", "", "+5"}});
  Run("COMPACT TABLE t");
  one->Commit();
  two->Commit();
  EXPECT_EQ(Values(), "11\n21\n");
  EXPECT_EQ(db().OpenTable("u")->Get("hits", "n"), "10");
}

TEST_P(Transactions, KeepAUniqueValueToOneHolder) {
  Run("CREATE UNIQUE INDEX by_v ON t (v)");
  const auto one = db().Begin();
  const auto two = db().Begin();
  EXPECT_ERROR(Code::kConstraintViolation, Printed(one, "INSERT INTO t VALUES (3, 30), (4, 10)"));
  EXPECT_EQ(Values(one), "10\n20\n");
  Printed(one, "UPDATE t SET v = 30 WHERE k = 1");
  Printed(one, "INSERT INTO t VALUES (4, 10)");
  Printed(two, "INSERT INTO t VALUES (5, 30)");
  one->Commit();
  EXPECT_THAT(ErrorOf([&] { two->Commit(); }).code(),
              testing::AnyOf(Code::kConflict, Code::kConstraintViolation));
  EXPECT_EQ(Values(), "30\n20\n10\n");
  EXPECT_EQ(Run("VERIFY INDICES t"), "ok\n");
}

// The twin takes each statement at once, so it has what the transaction should see.
TEST_P(Transactions, ReadTheirOwnWritesAlsoThroughIndexes) {
  for (const char* name : {"a", "twin"}) {
    Run(fmt::format("CREATE TABLE {} (k INTEGER PRIMARY KEY, x INTEGER, y TEXT)", name));
    Run(fmt::format("CREATE INDEX by_x ON {} (x) ORDER BY y", name));
    Run(fmt::format("CREATE INDEX by_y ON {} (y)", name));
  }
  std::mt19937_64 random(TestSeed());
  for (int round = 0; round < 6 && !HasFailure(); ++round) {
    const auto transaction = db().Begin();
    const auto compare = [&](const std::string& form) {
      EXPECT_EQ(Printed(transaction, fmt::format(fmt::runtime(form), "a")),
                Run(fmt::format(fmt::runtime(form), "twin")))
          << form;
    };
    for (int step = 0; step < 15; ++step) {
      const uint64_t key = random() % 20;
      const uint64_t x = random() % 4;
      const uint64_t y = random() % 3;
      const std::string changes[] = {
          fmt::format(
              "INSERT INTO {{}} VALUES ({}, {}, 'y{}') ON CONFLICT (k) DO UPDATE SET x = x + 1",
              key, x, y),
          fmt::format(
              "INSERT INTO {{}} VALUES ({}, {}, NULL), ({}, 1, 'y1') ON CONFLICT DO NOTHING", key,
              x, key + 1),
          fmt::format("UPDATE {{}} SET y = 'y{}' WHERE x = {}", y, x),
          fmt::format("DELETE FROM {{}} WHERE k = {} OR x = {} AND y = 'y0'", key, x)};
      compare(changes[random() % 4]);
      compare(fmt::format("SELECT * FROM {{}} WHERE x = {} ORDER BY y DESC, k", x));
      compare(fmt::format("SELECT k FROM {{}} WHERE x >= {} AND y = 'y{}' ORDER BY k", x, y));
      compare("SELECT * FROM {} ORDER BY k DESC");
    }
    transaction->Commit();
    EXPECT_EQ(Run("SELECT * FROM a ORDER BY k"), Run("SELECT * FROM twin ORDER BY k"));
  }
  EXPECT_EQ(Run("VERIFY INDICES a"), "ok\n");
}

TEST_P(Transactions, DeleteAWideRowAndWriteItAgain) {
  const auto wide = db().CreateTable("wide", {.families = {{"f"}}});
  const CellBatch cells = WideRow("f");
  wide->Write(std::vector(cells.begin(), cells.end()));
  db().Transact([](const std::shared_ptr<Transaction>& transaction) {
    const auto table = transaction->OpenTable("wide");
    table->Write({DeleteRow("r")});
    table->Write({{"r", "f", "7", "again"}});
    EXPECT_EQ(Show(Collect(table->Scan())), "r/f:7=again");
  });
  EXPECT_EQ(Show(Collect(wide->Scan())), "r/f:7=again");
}

TEST_P(Transactions, KeepATotalAmongThreads) {
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([database = shared_db(), thread] {
      for (int round = 0; round < 15; ++round) {
        EXPECT_EQ(database->Transact([&](const std::shared_ptr<Transaction>& transaction) {
          Printed(transaction, "UPDATE t SET v = v - ? WHERE k = 1", {thread});
          Printed(transaction, "UPDATE t SET v = v + ? WHERE k = 2", {thread});
          return Printed(transaction, "SELECT SUM(v) FROM t WHERE k IN (1, 2)");
        }),
                  "30\n");
      }
    });
  }
  threads.clear();
  EXPECT_EQ(Values(), "-80\n110\n");
}

TEST_P(Transactions, StartAndEndByStatements) {
  std::optional<hql::Session> session(shared_db());
  EXPECT_ERROR(Code::kInvalidOperation, "no transaction is open", session->Execute("COMMIT"));
  for (const char* statement :
       {"BEGIN", "DELETE FROM t", "ROLLBACK", "START TRANSACTION", "CREATE TABLE u (n INTEGER)",
        "INSERT INTO u VALUES (1)", "UPDATE t SET v = 0 WHERE k = 2", "COMMIT;",
        "BEGIN TRANSACTION", "TRUNCATE t"})
    session->Execute(statement);
  EXPECT_ERROR(Code::kInvalidOperation, "do not nest", session->Execute("BEGIN"));
  session.reset();
  EXPECT_EQ(Values(), "10\n0\n");
  EXPECT_EQ(Run("SELECT n FROM u"), "1\n");
  EXPECT_ERROR(Code::kNotImplemented, "takes no locks", Run("BEGIN IMMEDIATE"));
  EXPECT_ERROR(Code::kNotImplemented, "savepoints", Run("ROLLBACK TO a"));
}

TEST_P(Transactions, RefuseUseAfterTheirEndAndHoldNothing) {
  const int64_t before = OpenSnapshots();
  const auto transaction = db().Begin();
  const auto table = transaction->OpenTable("t");
  table->Write({{"1", "v", "", "11"}});
  transaction->Commit();
  EXPECT_ERROR(Code::kInvalidOperation, "has ended", table->Write({{"1", "v", "", "12"}}));
  EXPECT_ERROR(Code::kInvalidOperation, "has ended", Values(transaction));
  EXPECT_ERROR(Code::kInvalidOperation, "has ended", transaction->Commit());
  transaction->Rollback();
  EXPECT_EQ(Values(), "11\n20\n");
  EXPECT_EQ(OpenSnapshots(), before);
}

TEST_P(Transactions, PastTheirLimitsWriteNothing) {
  const auto old = db().Begin();
  Printed(old, "DELETE FROM t");
  clock().Advance(11min);
  EXPECT_ERROR(Code::kLimitExceeded, "minutes", old->Commit());

  const auto big = db().CreateTable("big", {.families = {{"f"}}});
  const auto large = db().Begin();
  const auto fill = [table = large->OpenTable("big"), value = std::string(1 << 20, 'x')] {
    for (int row = 0; row < 100; ++row) table->Write({{std::to_string(row), "f", "", value}});
  };
  EXPECT_ERROR(Code::kLimitExceeded, "MiB of memory", fill());
  EXPECT_ERROR(Code::kLimitExceeded, "writes nothing", large->Commit());
  EXPECT_EQ(big->CountRows({}), 0);
  EXPECT_EQ(Values(), "10\n20\n");
}

TEST(Transaction, ThatIsLargeSharesItsMemoryWithTheOthers) {
  const TestDatabase database;  // Of its 64 MiB each may take half, and all together the whole.
  database->CreateTable("t", {.families = {{"f"}}});
  std::vector<std::shared_ptr<Transaction>> open;
  const auto begin = [&](size_t bytes) {
    open.emplace_back(database->Begin())
        ->OpenTable("t")
        ->Write({{"r", "f", "", std::string(bytes, 'x')}});
  };
  for (int count = 0; count < 3; ++count) begin(10 << 20);  // It holds each value twice.
  EXPECT_ERROR(Code::kLimitExceeded, "all that are open", begin(10 << 20));
  begin(10);
  open.front()->Commit();
  begin(10 << 20);
  open.back()->Commit();
}

TEST(Transaction, OfAHundredThousandRowsCommitsInADirectory) {
  TestDatabase database(LocalLocation(), {.memory_bytes = 256 << 20});
  Printed(database.get(), "CREATE TABLE t (k INTEGER PRIMARY KEY, v INTEGER)");
  const auto transaction = database->Begin();
  const auto table = transaction->OpenTable("t");
  for (int key = 0; key < 100'000; ++key) table->Write({{std::to_string(key), "v", "", "1"}});
  database.clock().Advance(5min);
  transaction->Commit();
  EXPECT_EQ(Printed(database.get(), "SELECT SUM(v) FROM t"), "100000\n");
}

}  // namespace
}  // namespace colonnade::test
