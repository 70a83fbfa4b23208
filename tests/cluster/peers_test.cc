// Two databases on one cluster, each through its own router.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "colonnade/database.h"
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
