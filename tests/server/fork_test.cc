#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>

#include "colonnade/hql.h"
#include "colonnade/row_cursor.h"
#include "server/server_test.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

// Starts a child that runs `body`, and ends with status 0 if all its expectations have held.
pid_t Fork(const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child != 0) return child;
  alarm(60);  // So that a child that hangs fails the test.
  EXPECT_THAT(ErrorOf(body), IsError(Code::kOk, ""));
  std::fflush(nullptr);
  _exit(testing::Test::HasFailure() ? 1 : 0);
}

int StatusOf(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

void ExpectRefusal(const std::function<void()>& call) {
  EXPECT_THAT(ErrorOf(call), IsError(Code::kInvalidOperation, "before a fork"));
}

// One of everything that a remote database hands out.
struct Belongings {
  std::shared_ptr<Database> database;
  std::shared_ptr<Table> table = database->OpenTable("t");
  std::shared_ptr<const Snapshot> snapshot = table->TakeSnapshot();
  std::unique_ptr<Writer> writer = table->NewWriter();
  std::stop_source stop = {};
  Stream<CellView> scan = table->Scan({}, {.stop = stop.get_token()});
  hql::Result statement = hql::Session(database).Execute("SELECT * FROM t");
  RowCursor cursor{table, {.row = "00001"}};
};

// The parameter says whether it uses TLS, with one certificate for all three purposes.
class ForkedClient : public ServerTest, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    if (GetParam()) {
      client_options_.tls = {keys_ / "crt", keys_ / "key", keys_ / "crt"};
      const std::string command = fmt::format(
          "openssl req -x509 -newkey ed25519 -nodes -subj /CN=ada -keyout '{}' -out '{}' "
          "-addext subjectAltName=IP:127.0.0.1 2>/dev/null",
          client_options_.tls.key, client_options_.tls.certificate);
      // NOLINTNEXTLINE(bugprone-command-processor): the command names only our own files.
      ASSERT_EQ(std::system(command.c_str()), 0);
    }
    Fill();
    Serve({}, {.tls = net::TlsContext::Load(client_options_.tls)});
  }

  TempDirectory keys_;
};
INSTANTIATE_TEST_SUITE_P(, ForkedClient, testing::Bool());

TEST_P(ForkedClient, IsRefusedWhatItInheritsAndDoesItsParentNoHarm) {
  std::unique_ptr<Belongings> own(new Belongings{Connect()});
  own->writer->Write({{"pending", "f", "", "v"}});
  ASSERT_NE(own->scan.Next(), nullptr);  // It is now reading ahead.
  const pid_t child = Fork([&] {
    ExpectRefusal([&] { own->database->List(); });
    ExpectRefusal([&] { own->database->Queries(); });
    ExpectRefusal([&] { own->table->Get("00001", "f"); });
    ExpectRefusal([&] { own->table->Write({{"child", "f", "", "v"}}); });
    ExpectRefusal([&] { own->writer->Write({{"child", "f", "", "v"}}); });
    ExpectRefusal([&] { own->writer->Flush(); });
    ExpectRefusal([&] { own->writer->Discard(); });
    ExpectRefusal([&] { own->scan.Next(); });
    ExpectRefusal([&] { own->statement.cells->Next(); });
    ExpectRefusal([&] { own->cursor.Next(); });
    own->stop.request_stop();
    own.reset();
  });
  ASSERT_EQ(StatusOf(child), 0);

  EXPECT_EQ(table_->CountRows(), kRows);
  own->writer->Flush();
  EXPECT_EQ(table_->Get("pending", "f"), "v");
  EXPECT_EQ(own->table->CountRows({}, {own->snapshot}), kRows);
  EXPECT_EQ(Drain(own->scan), kRows - 1);
  EXPECT_EQ(Drain(*own->statement.cells), kRows);
  EXPECT_EQ(Drain(own->cursor), 1);
}

TEST_P(ForkedClient, ReadsItsOwnRowsOnceItHasOpenedTheLocation) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "the thread sanitizer lets no child of a threaded process start threads";
#endif
  const auto read_rows = [](Table& table, int first) {
    for (int number = first; number < first + 200; ++number) {
      ASSERT_THAT(table.Get(RowOf(number), "f").value(), testing::StartsWith(RowOf(number)));
    }
    Stream<CellView> scan = table.Scan();
    EXPECT_EQ(Drain(scan), kRows);
  };
  const auto inherited = Connect()->OpenTable("t");
  const pid_t child = Fork([&] { read_rows(*Connect()->OpenTable("t"), 1000); });
  read_rows(*inherited, 0);
  EXPECT_EQ(StatusOf(child), 0);
}

TEST_P(ForkedClient, DoesNotKeepItsParentsConnectionsOpen) {
  auto remote = Connect();
  ASSERT_TRUE(remote->TableExists("t"));
  ASSERT_TRUE(Eventually([&] { return server_->host().connections().load() == 2; }));
  const pid_t child = Fork([] { pause(); });
  remote.reset();
  EXPECT_TRUE(Eventually([&] { return server_->host().connections().load() == 0; }));
  kill(child, SIGKILL);
  EXPECT_EQ(WTERMSIG(StatusOf(child)), SIGKILL);
}

}  // namespace
}  // namespace colonnade::test
