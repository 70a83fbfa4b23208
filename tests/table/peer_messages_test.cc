// Processes of different releases may share a cluster, so these bytes never change.

#include "table/peer_messages.h"

#include <gtest/gtest.h>

namespace colonnade::test {
namespace {

using namespace std::literals;
using Kind = PeerRequest::Kind;

TEST(PeerMessages, RequestsKeepTheirBytes) {
  EXPECT_EQ(EncodeRequest({Kind::kQueries}), "\x67queries");
  EXPECT_EQ(EncodeRequest({Kind::kLoad}), "\x64load");
  EXPECT_EQ(EncodeRequest({Kind::kKill, 7}), "\xa1\x64kill\x07");
  EXPECT_EQ(DecodeRequest("\xa1\x64kill\x07").value().query_id, 7);
  EXPECT_FALSE(DecodeRequest("\x65other"));
}

TEST(PeerMessages, AnswersKeepTheirBytes) {
  const ServerLoad load{.version = "v",
                        .uptime = 1ns,
                        .queries = 2,
                        .snapshots = 3,
                        .memory_budget_bytes = 4,
                        .memory_used_bytes = 5,
                        .disk_bytes = 6,
                        .fault = "x",
                        .warning = "w"};
  const std::string load_bytes = "\x89\x61v\x01\x02\x03\x04\x05\x06\x61x\x61w";
  EXPECT_EQ(EncodeLoad(load), load_bytes);
  EXPECT_EQ(EncodeLoad(DecodeLoad(load_bytes).value()), load_bytes);
  const std::string query_bytes = "\x81\x85\x01\x61q\x02\x03\x61o";
  EXPECT_EQ(EncodeQueries({{.id = 1, .text = "q", .age = 2ns, .rows = 3, .owner = "o"}}),
            query_bytes);
  EXPECT_EQ(EncodeQueries(DecodeQueries(query_bytes)), query_bytes);
  EXPECT_EQ(EncodeKilled(true), "\xf5");
  EXPECT_EQ(DecodeKilled("\xf4"), std::optional(false));
  EXPECT_EQ(EncodeEmptyAnswer(), "\x80");
}

TEST(PeerMessages, AnAnswerMayHaveFewerOrMoreFields) {
  const ServerLoad older = DecodeLoad("\x88\x61v\x01\x02\x03\x04\x05\x06\x61x").value();
  EXPECT_EQ(older.fault, "x");
  EXPECT_EQ(older.warning, "");
  EXPECT_EQ(DecodeQueries("\x81\x86\x01\x61q\x02\x03\x61o\x09").at(0).owner, "o");
}

TEST(PeerMessages, SilenceIsNoAnswer) {
  EXPECT_FALSE(DecodeLoad(""));
  EXPECT_FALSE(DecodeKilled("").has_value());
  EXPECT_TRUE(DecodeQueries("").empty());
}

}  // namespace
}  // namespace colonnade::test
