#include "server/server_test.h"

namespace colonnade::test {
namespace {

class FullServer : public ServerTest {};

TEST_F(FullServer, GivesANewcomerThePlaceOfTheLongestIdleConnection) {
  Serve({.max_connections = 2, .connection_grace = {}});
  const auto first = Connect();  // Each has one connection until it makes a call.
  const auto second = Connect();
  EXPECT_TRUE(Connect()->TableExists("t"));
  EXPECT_TRUE(first->TableExists("t"));  // It connects again.
}

TEST_F(FullServer, RefusesANewcomerRatherThanCloseAConnectionWithinItsGrace) {
  Serve({.max_connections = 2, .connection_grace = std::chrono::hours(1)});
  const auto remote = Connect();
  const auto snapshot = remote->TakeSnapshot();
  EXPECT_THAT(ErrorOf([&] { Connect(); }), IsError(Code::kLimitExceeded, "--max-connections"));
  EXPECT_EQ(remote->OpenTable("t")->CountRows({}, {snapshot}), 0);
}

}  // namespace
}  // namespace colonnade::test
