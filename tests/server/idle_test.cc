#include <vector>

#include "colonnade/internal/memory_account.h"
#include "colonnade/row_cursor.h"
#include "server/server_test.h"

namespace colonnade::test {
namespace {

using std::chrono::milliseconds;

class IdleClients : public ServerTest {};

TEST_F(IdleClients, LoseTheirScansAndQueriesWithAnError) {
  Fill();
  Serve({.idle_timeout = milliseconds(300)});
  const auto table = Connect()->OpenTable("t");
  Stream<CellView> scan = table->Scan();
  Selection<CellView> query = table->Select({});
  ASSERT_TRUE(Eventually([&] { return Load().snapshots == 0 && Load().queries == 0; }));
  EXPECT_THAT(ErrorOf([&] { Drain(scan); }), IsError(Code::kScannerExpired, "not used for 0.3 s"));
  EXPECT_THAT(ErrorOf([&] { Drain(query); }), IsError(Code::kScannerExpired, "--idle-timeout"));
}

TEST_F(IdleClients, LoseTheirSnapshotsAndCursorsWithAnError) {
  table_->Write({{"r", "f", "a", "1"}, {"r", "f", "b", "2"}, {"r", "f", "c", "3"}});
  Serve({.idle_timeout = milliseconds(500)});
  const auto table = Connect()->OpenTable("t");
  const auto snapshot = table->TakeSnapshot();
  RowCursor cursor(table, {.row = "r"}, {.page = {.cells = 1}});
  ASSERT_TRUE(Eventually([&] { return Load().snapshots == 0; }));
  EXPECT_THAT(ErrorOf([&] { table->Get("r", "f", "a", {snapshot}); }),
              IsError(Code::kBadSnapshot, "expired"));
  EXPECT_THAT(ErrorOf([&] { Drain(cursor); }), IsError(Code::kBadSnapshot, "expired"));
}

TEST_F(IdleClients, KeepASnapshotThatIsInUse) {
  table_->Write({{"r", "f", "", "old"}});
  Serve({.idle_timeout = milliseconds(1500)});
  const auto table = Connect()->OpenTable("t");
  const auto used = table->TakeSnapshot();
  const auto unused = table->TakeSnapshot();
  table_->Write({{"r", "f", "", "new"}});
  ASSERT_TRUE(Eventually([&] {
    EXPECT_EQ(table->Get("r", "f", "", {used}), "old");
    return Load().snapshots == 1;
  }));
  EXPECT_EQ(table->Get("r", "f", "", {used}), "old");
}

TEST_F(IdleClients, HaveTheirWritersFlushedAndStillOpen) {
  Serve({.idle_timeout = milliseconds(100)});
  const auto writer = Connect()->OpenTable("t")->NewWriter();
  writer->Write({{"a", "f", "", std::string(2 << 20, 'v')}});
  writer->Write({{"b", "f", "", "v"}});  // This sends the first to the server.
  EXPECT_TRUE(Eventually([&] { return table_->CountRows() == 1; }));
  writer->Flush();
  EXPECT_EQ(table_->CountRows(), 2);
}

TEST_F(IdleClients, MakeRoomWithTheHandlesThatHaveExpired) {
  Serve({.idle_timeout = milliseconds(100), .max_handles = 2});
  const auto remote = Connect();
  const std::vector snapshots = {remote->TakeSnapshot(), remote->TakeSnapshot()};
  ASSERT_TRUE(Eventually([&] { return Load().snapshots == 0; }));
  EXPECT_EQ(remote->OpenTable("t")->CountRows(), 0);
}

TEST_F(IdleClients, HaveTheirBuffersCountedUntilAKillFreesThem) {
  Fill();
  Serve();
  RowQuery filtered;
  filtered.where = Where("f") != "other";
  Selection<CellView> query = Connect()->OpenTable("t")->Select(filtered);
  ASSERT_NE(query.Next(), nullptr);
  const size_t held = MemoryAccount::ProcessBytes();
  local_->KillQuery(local_->Queries().at(0).id);
  ASSERT_TRUE(Eventually([&] { return Load().snapshots == 0 && Load().queries == 0; }));
  EXPECT_LT(MemoryAccount::ProcessBytes(), held);
  EXPECT_THAT(ErrorOf([&] { Drain(query); }), IsError(Code::kCancelled, "killed"));
}

TEST_F(IdleClients, AreInTheMemoryThatIsReported) {
  Fill();
  table_->Compact();
  const int64_t before = Load().memory_used_bytes;
  std::vector<Stream<CellView>> scans;
  for (int count = 0; count < 40; ++count) {
    scans.push_back(table_->Scan({.row_limit = 1000, .do_not_cache = true}));  // 256 KiB at once.
  }
  EXPECT_GT(Load().memory_used_bytes, before + (8 << 20));
}

}  // namespace
}  // namespace colonnade::test
