#include "server/request.h"

#include <fmt/core.h>

#include <chrono>

namespace colonnade::server {

using Clock = Deadlines::Clock;

void Request::Run(Session& session, Metrics::Method& method,
                  absl::FunctionRef<void(Request&)> work) {
  const Clock::time_point start = Clock::now();
  try {
    session.Admit();
    if (const auto timeout = session.host().options().call_timeout; timeout.count() != 0) {
      RunUntil(start + timeout, session, work);
    } else {
      Request request(session, session.stop());
      work(request);
    }
  } catch (...) {
    method.Record(Clock::now() - start, /*has_failed=*/true);
    throw;
  }
  method.Record(Clock::now() - start, /*has_failed=*/false);
}

void Request::RunUntil(Clock::time_point deadline, Session& session,
                       absl::FunctionRef<void(Request&)> work) {
  std::stop_source stop;
  const std::stop_callback on_end(session.stop(), [&stop] { stop.request_stop(); });
  const Deadlines::Timer timer(session.host().deadlines(), deadline, stop);
  Request request(session, stop.get_token());
  try {
    work(request);
  } catch (const Error& error) {
    const bool has_timed_out = stop.stop_requested() && !session.stop().stop_requested();
    if (error.code() != Code::kCancelled || !has_timed_out) throw;
    const std::chrono::duration<double> timeout = session.host().options().call_timeout;
    throw Error(Code::kTimeout,
                fmt::format("the call was stopped after {:g} s (--call-timeout)", timeout.count()));
  }
}

}  // namespace colonnade::server
