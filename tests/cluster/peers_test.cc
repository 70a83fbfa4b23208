// Two databases on one cluster, each through its own router.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "colonnade/database.h"
#include "colonnade/hql.h"
#include "engine/mongodb/mongodb_engine.h"
#include "support/cells.h"
#include "support/cluster.h"
#include "support/errors.h"
#include "support/eventually.h"
#include "table/catalog/catalog.h"

namespace colonnade::test {
namespace {

class TwoServers : public testing::Test {
 protected:
  // Runs `work` on both at once.
  template <class Work>
  void Race(Work work) {
    const std::jthread other([&] { work(*theirs_); });
    work(*ours_);
  }

  const std::vector<std::string> uris_ = NewClusterDatabase();
  const std::shared_ptr<Database> one_ = Database::Open(uris_.at(0));
  // Its clock is behind.
  const std::shared_ptr<Database> two_ = Database::Open(uris_.at(1), {.clock = [] { return 1; }});
  const std::shared_ptr<Table> ours_ =
      one_->CreateTable("t", {.families = {{"f", {.max_versions = 1}}, {"n", {.counter = true}}}});
  const std::shared_ptr<Table> theirs_ = two_->OpenTable("t");
};

TEST_F(TwoServers, ReadWhatTheOtherHasAcknowledged) {
  for (int round = 0; round < 40; ++round) {
    (round % 4 < 2 ? ours_ : theirs_)->Write({{"r", "f", "", std::to_string(round)}});
    ASSERT_EQ((round % 4 < 2 ? theirs_ : ours_)->Get("r", "f"), std::to_string(round));
  }
}

TEST_F(TwoServers, CountAndCompareExactly) {
  std::atomic<int> winners = 0;
  Race([&](Table& table) {
    for (int round = 0; round < 30; ++round) {
      table.Write({{"r", "n", "", "1"}});
      const std::string row = std::to_string(round);
      winners += table.CheckAndMutate(row, {{"f"}}, {{row, "f", "", "taken"}}) ? 1 : 0;
    }
  });
  EXPECT_EQ(ours_->Get("r", "n"), "60");
  EXPECT_EQ(winners, 30);
}

TEST_F(TwoServers, SeeEachOthersChangesOfTheCatalog) {
  const std::unique_ptr<Writer> writer = theirs_->NewWriter();
  Schema schema = ours_->GetSchema();
  schema.families.push_back({"g"});
  ours_->Alter(schema);
  writer->Write({{"r", "g", "", "new"}});
  writer->Flush();
  one_->RenameTable("t", "u");
  EXPECT_EQ(two_->OpenTable("u")->Get("r", "g"), "new");
  one_->SetReadOnly(true);
  EXPECT_ERROR(Code::kReadOnly, theirs_->Write({{"r", "f", "", ""}}));
  two_->SetReadOnly(false);

  std::atomic<int> made = 0;
  Race([&](Table& table) {
    made += ErrorOf([&] { (&table == ours_.get() ? one_ : two_)->CreateNamespace("n"); }).code() ==
                    Code::kOk
                ? 1
                : 0;
  });
  EXPECT_EQ(made, 1);
  one_->DropTable("u");
  EXPECT_ERROR(Code::kTableNotFound, theirs_->Get("r", "g"));
  EXPECT_ERROR(Code::kTableNotFound, theirs_->Write({{"r", "f", "", ""}}));
}

// Neither a read of a row nor a write asks for the catalog.
TEST_F(TwoServers, MeetAChangeOfSchemaInTheirNextCallOnARow) {
  const auto use_known_layout = [this] {
    theirs_->Write({{"r", "n", "", "0"}});
    theirs_->Get("r", "n");
  };
  Schema schema = ours_->GetSchema();
  schema.families.push_back({"g"});
  use_known_layout();
  ours_->Alter(schema);
  theirs_->Write({{"r", "g", "", "first"}});

  use_known_layout();
  hql::Session(one_).Execute("ALTER TABLE t DROP (g)");
  EXPECT_ERROR(Code::kUnknownFamily, "g", theirs_->Get("r", "g"));
  hql::Session(one_).Execute("ALTER TABLE t ADD (h)");
  theirs_->Write({{"r", "h", "", "old"}});
  hql::Session(one_).Execute("ALTER TABLE t DROP (h)");
  EXPECT_ERROR(Code::kBadKey, "h", theirs_->Write({{"r", "h", "", "lost"}}));

  use_known_layout();
  hql::Session(one_).Execute("TRUNCATE TABLE t");
  EXPECT_EQ(theirs_->Get("r", "n"), std::nullopt);
  use_known_layout();
  hql::Session(one_).Execute("TRUNCATE TABLE t");
  EXPECT_TRUE(theirs_->CheckAndMutate("r", {{"n"}}, {{"r", "f", "", "kept"}}));
  EXPECT_EQ(ours_->Get("r", "f"), "kept");
}

TEST_F(TwoServers, KeepTheBoundsOfARowThroughARewriteAndADelete) {
  ours_->Write({{"r", "f", "", "older"}, DeleteRow("marked", 5000)});
  Schema schema = ours_->GetSchema();
  schema.FindFamily("f")->options.max_versions = 3;  // The group is rewritten.
  ours_->Alter(schema);
  theirs_->Write({{"r", "f", "", "newer"}});
  EXPECT_EQ(ours_->Get("r", "f"), "newer");

  ours_->Write({DeleteRow("marked")});
  ours_->Compact(Compaction::kReclaim);
  ours_->Write({{"marked", "f", "", "hidden", 4000}});
  EXPECT_EQ(ours_->Get("marked", "f"), std::nullopt);
}

// After many new rows a process no longer reads the guards of the next.
TEST_F(TwoServers, FindOutThatARowWhichWasTakenForNewIsNot) {
  int64_t fresh = 0;
  const auto write_new_rows = [&] {
    const std::unique_ptr<Writer> writer = ours_->NewWriter();
    for (int row = 0; row < 100; ++row) writer->Write({{std::to_string(++fresh), "f", "", ""}});
    writer->Flush();
  };
  theirs_->Write({{"r", "n", "", "5"}, {"r", "f", "", "taken"}});
  write_new_rows();
  ours_->Write({{"r", "n", "", "1"}});
  EXPECT_EQ(ours_->Get("r", "n"), "6");
  write_new_rows();
  EXPECT_FALSE(ours_->CheckAndMutate("r", {{"f"}}, {{"r", "f", "", "stolen"}}));
  write_new_rows();
  ours_->Write({DeleteRow("r")});
  EXPECT_TRUE(theirs_->GetRow("r").empty());
}

TEST_F(TwoServers, NeverShowARowThatIsHalfWritten) {
  hql::Session(one_).Execute("CREATE TABLE u (a, b, ACCESS GROUP g (b)) MAX_VERSIONS 1");
  const std::shared_ptr<Table> read = two_->OpenTable("u");
  std::atomic<int> rounds = 0;
  const std::jthread writer([&, table = one_->OpenTable("u")](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++rounds) {
      const std::string value = std::to_string(rounds);
      table->Write({{"r", "a", "", value}, {"r", "b", "", value}});
      if (rounds % 4 == 0) table->Write({DeleteRow("r")});
    }
  });
  while (rounds < 150) {
    const std::vector<Cell> row = read->GetRow("r");
    ASSERT_TRUE(row.empty() || (row.size() == 2 && row[0].value == row[1].value)) << Show(row);
  }
}

TEST_F(TwoServers, FailOnlyTheWrongOneOfWritesThatShareACommit) {
  constexpr int kWriters = 8;
  constexpr int kRounds = 10;
  hql::Session(one_).Execute("CREATE TABLE u (id INTEGER PRIMARY KEY, writer INTEGER)");
  std::atomic<int> inserted = 0;
  {
    std::vector<std::jthread> writers;
    for (int writer = 0; writer < kWriters; ++writer) {
      writers.emplace_back([&, writer] {
        hql::Session session(writer % 2 == 0 ? one_ : two_);
        for (int round = 0; round < kRounds; ++round) {
          // Four writers want each key, and two of them are in each process.
          const Error error = ErrorOf([&] {
            session.Execute(
                fmt::format("INSERT INTO u VALUES ({}, {})", 2 * round + writer / 4, writer));
          });
          EXPECT_THAT(error.code(), testing::AnyOf(Code::kOk, Code::kConstraintViolation));
          inserted += error.code() == Code::kOk ? 1 : 0;
          ours_->Write({{std::to_string(writer), "n", "", "1"}});
        }
      });
    }
  }
  EXPECT_EQ(inserted, 2 * kRounds);
  for (int writer = 0; writer < kWriters; ++writer)
    EXPECT_EQ(theirs_->Get(std::to_string(writer), "n"), std::to_string(kRounds));
}

TEST_F(TwoServers, LoseNoWriteToAChangeOfSchema) {
  std::atomic<int> written = 0;
  {
    const std::jthread writer([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++written) {
        theirs_->Write({{std::to_string(written), "f", "", "v"}, {"total", "n", "", "1"}});
      }
    });
    ours_->CreateIndex({"i", {{{"f"}}}});
    Schema schema = ours_->GetSchema();
    schema.FindFamily("f")->options.max_versions = 3;  // The group is rewritten.
    ours_->Alter(schema);
    EXPECT_TRUE(Eventually([&, before = written.load()] { return written > before + 2; }));
  }
  EXPECT_EQ(ours_->OpenIndex("i")->Count(), written);
  EXPECT_EQ(ours_->Get("total", "n"), std::to_string(written));
  EXPECT_EQ(ours_->VerifyIndexes().fault_count, 0);
}

TEST_F(TwoServers, ThawATableThatADeadPeerLeftFrozen) {
  {
    const std::unique_ptr<Engine> engine = OpenMongoDbEngine(uris_[0], {.clock = [] { return 1; }});
    Catalog catalog(*engine);
    const std::shared_ptr<TableState> table = catalog.GetTable("t");
    const Catalog::MaintenanceLock lock(catalog, *table, {});
    const FairSharedMutex::Exclusive fenced(table->fence);
    catalog.Freeze(*table);
  }
  theirs_->Write({{"r", "f", "", "v"}});
  EXPECT_EQ(ours_->Get("r", "f"), "v");
}

TEST_F(TwoServers, SeeALargeDeleteAtOnce) {
  const std::unique_ptr<Writer> writer = ours_->NewWriter();
  for (int column = 0; column < 6000; ++column) {
    writer->Write({{"r", "f", std::to_string(column), ""}});
  }
  writer->Flush();
  const std::jthread eraser([&] { ours_->Write({DeleteRow("r")}); });
  size_t cells = 6000;
  while (cells == 6000) cells = theirs_->GetRow("r").size();
  EXPECT_EQ(cells, 0);
}

TEST_F(TwoServers, ListAndKillEachOthersQueries) {
  const std::unique_ptr<TrackedQuery> query = two_->TrackQuery("theirs");
  const std::vector<QueryStatus> queries = one_->Queries();
  ASSERT_EQ(queries.size(), 1);
  EXPECT_EQ(queries[0].text, "theirs");
  EXPECT_ERROR(Code::kQueryNotFound, one_->KillQuery(queries[0].id + 1));
  one_->KillQuery(queries[0].id);
  EXPECT_TRUE(query->stop_token().stop_requested());
  std::string servers;
  for (const ServerStatus& server : one_->Servers()) {
    servers += server.name + ":" + std::to_string(server.load.value().queries) + " ";
  }
  EXPECT_EQ(servers, "rs1:0 rs2:1 ");
}

TEST_F(TwoServers, GoOnBesideAForkedChildThatOpensTheDatabaseAnew) {
  const auto count_and_read_back = [](Table& table, const std::string& row) {
    for (int round = 1; round <= 20; ++round) {
      table.Write({{row, "f", "", row + std::to_string(round)}, {"total", "n", "", "1"}});
      if (table.Get(row, "f") != row + std::to_string(round)) return false;
    }
    return true;
  };
  ours_->Write({{"total", "n", "", "0"}});  // The child inherits a session, and its connection.
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    bool is_right = false;
    ErrorOf([&] {
      is_right = count_and_read_back(*Database::Open(uris_[0])->OpenTable("t"), "child");
    });
    _exit(is_right ? 0 : 1);
  }
  EXPECT_TRUE(count_and_read_back(*ours_, "parent"));
  int status = -1;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(count_and_read_back(*ours_, "afterwards"));
  EXPECT_EQ(ours_->Get("total", "n"), "60");
}

TEST(SmallPools, ServeMoreWritersThanTheyHaveConnections) {
  for (const char* options :
       {"?maxPoolSize=4", "?maxPoolSize=2&waitQueueTimeoutMS=1", "?maxPoolSize=0"}) {
    const auto db = Database::Open(NewClusterDatabase()[0] + options);
    const auto table = db->CreateTable("t", {.families = {{"n", {.counter = true}}}});
    std::vector<std::jthread> writers;
    for (const char* row : {"a", "b", "c", "d", "e", "f", "g", "h"}) {
      writers.emplace_back([&table, row] {
        for (int round = 1; round <= 3; ++round) {
          table->Write({{row, "n", "", "1"}});
          EXPECT_EQ(table->Get(row, "n"), std::to_string(round));
        }
      });
    }
    table->CreateIndex({"i", {}});
    writers.clear();
    EXPECT_EQ(table->OpenIndex("i")->Count(), 8) << options;
  }
  EXPECT_ERROR(Code::kInvalidArgument, "maxPoolSize must be at least 2",
               Database::Open(NewClusterDatabase()[0] + "?maxPoolSize=1"));
}

TEST(WrongClocks, HarmOnlyTheRowsThatWereWrittenUnderThem) {
  constexpr Timestamp kYear = std::chrono::nanoseconds(std::chrono::years(1)).count();
  std::atomic<Timestamp> now = 51 * kYear;
  const auto db = Database::Open(NewClusterDatabase()[0], {.clock = [&now] { return now.load(); }});
  const auto table = db->CreateTable("t", {.families = {{"f"}}});
  table->Write({{"harmed", "f", "", "old"}});
  now -= kYear;
  table->Write({{"before", "f", "", ""}});
  table->Write({{"harmed", "f", "", "new"}});
  EXPECT_EQ(table->Get("harmed", "f"), "new");
  table->Write({{"after", "f", "", ""}});
  table->Write({{"beside", "f", "", ""}, {"harmed", "f", "other", ""}});
  for (const char* row : {"before", "after", "beside"}) {
    EXPECT_LT(table->GetRow(row).at(0).timestamp, now + 1000) << row;
  }
}

TEST(Leases, HaveOneHolderAtATime) {
  const std::vector<std::string> uris = NewClusterDatabase();
  const std::unique_ptr<Engine> one = OpenMongoDbEngine(uris[0], {.clock = [] { return 1; }});
  const std::unique_ptr<Engine> two = OpenMongoDbEngine(uris[1], {.clock = [] { return 1; }});
  std::unique_ptr<Lease> lease = one->peers()->TryLease("sweeper");
  EXPECT_TRUE(lease && !one->peers()->TryLease("sweeper") && !two->peers()->TryLease("sweeper"));
  lease.reset();
  EXPECT_TRUE(two->peers()->TryLease("sweeper"));
}

}  // namespace
}  // namespace colonnade::test
