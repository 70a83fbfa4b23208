#include "server/request.h"

#include <thread>

#include "exec/task.h"
#include "server/server_test.h"

namespace colonnade::test {
namespace {

using namespace std::chrono_literals;
using server::Request;
using testing::HasSubstr;
using testing::Not;

// A host with one session, and no protocol.
class Requests : public ServerTest {
 protected:
  void Open(server::HostOptions options, server::Security security = {}) {
    host_.emplace(local_.get(), std::move(options), std::move(security));
    method_.emplace(host_->metrics(), "probe");
    session_.emplace(*host_, server::Client{.identity = "ada"}, stop_.get_token(),
                     [this] { stop_.request_stop(); });
  }

  Error Run(absl::FunctionRef<void(Request&)> work) {
    return ErrorOf([&] { Request::Run(*session_, *method_, work); });
  }

  static void WaitForStop(Request& request) {
    SleepFor(1min, request.stop());
    ThrowIfStopped(request.stop());
  }

  std::stop_source stop_;
  std::optional<server::Host> host_;
  std::optional<server::Metrics::Method> method_;
  std::optional<server::Session> session_;
};

TEST_F(Requests, AreStoppedAtTheirDeadlineAndTheSessionGoesOn) {
  Open({.call_timeout = 20ms});
  for (int round = 0; round < 3; ++round) {
    EXPECT_THAT(Run(WaitForStop), IsError(Code::kTimeout, "after 0.02 s (--call-timeout)"));
  }
  EXPECT_EQ(Run([](Request& request) { request.database().CreateNamespace("n"); }).code(),
            Code::kOk);
}

TEST_F(Requests, ThatAreCancelledBeforeTheirDeadlineAreNoTimeouts) {
  Open({.call_timeout = 1h});
  const auto abandoned = [this](Request& request) {
    stop_.request_stop();
    WaitForStop(request);
  };
  EXPECT_EQ(Run(abandoned).code(), Code::kCancelled);
}

TEST_F(Requests, AreCountedFromTheFirstOn) {
  Open({});
  EXPECT_THAT(host_->MetricsText(), Not(HasSubstr("probe")));
  Run([](Request& /*request*/) {});
  Run([](Request& request) { request.database().OpenTable("nope"); });
  const std::string text = host_->MetricsText();
  EXPECT_THAT(text, HasSubstr("colonnade_call_seconds_count{method=\"probe\"} 2\n"));
  EXPECT_THAT(text, HasSubstr("colonnade_call_seconds_bucket{method=\"probe\",le=\"0.0003\"} "));
  EXPECT_THAT(text, HasSubstr("colonnade_call_failures_total{method=\"probe\"} 1\n"));
}

TEST_F(Requests, EndWithTheRightsOfTheirSession) {
  Open({}, {.grants = server::ParseGrants("ada write /")});
  const auto revoked = [this](Request& request) {
    EXPECT_EQ(host_->Reload({.grants = server::ParseGrants("* admin /")}), 0);
    EXPECT_FALSE(request.stop().stop_requested());
    EXPECT_EQ(host_->Reload({.grants = server::ParseGrants("ada read /")}), 1);
    WaitForStop(request);
  };
  EXPECT_EQ(Run(revoked).code(), Code::kCancelled);
  EXPECT_THAT(Run([](Request& /*request*/) {}), IsError(Code::kCancelled, "ended this session"));
}

TEST_F(Requests, RunWhileGrantsAreReloaded) {
  const server::Security security{.grants = server::ParseGrants("ada write /")};
  Open({.call_timeout = 1h}, security);
  const std::jthread reloader([&](const std::stop_token& stop) {
    while (SleepFor(100us, stop)) host_->Reload(security);
  });
  for (int row = 0; row < 100; ++row) {
    const auto write = [row](Request& request) {
      request.database().OpenTable("t")->Write({{RowOf(row), "f"}});
    };
    ASSERT_EQ(Run(write).code(), Code::kOk);
  }
  EXPECT_EQ(table_->CountRows(), 100);
}

TEST_F(Requests, OfAClientTimeOutThroughTheWire) {
  Fill();
  Serve({.call_timeout = 50ms});
  const auto table = Connect()->OpenTable("t");
  const RowQuery endless{.fields = {Term::CountRows()},
                         .join = TableJoin{.kind = TableJoin::Kind::kCross, .table = table}};
  EXPECT_THAT(ErrorOf([&] { table->SelectLines(endless).Next(); }),
              IsError(Code::kTimeout, "--call-timeout"));
  EXPECT_TRUE(Eventually([&] { return Load().snapshots == 0; }));
}

TEST(Deadlines, ComeInTheOrderOfTheirTimes) {
  server::Deadlines deadlines;
  const auto now = server::Deadlines::Clock::now();
  const std::stop_source late;
  const std::stop_source early;
  const server::Deadlines::Timer late_timer(deadlines, now + 1h, late);
  const server::Deadlines::Timer early_timer(deadlines, now + 5ms, early);
  EXPECT_TRUE(Eventually([&] { return early.stop_requested(); }));
  EXPECT_FALSE(late.stop_requested());
}

}  // namespace
}  // namespace colonnade::test
