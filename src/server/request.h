#pragma once

#include <absl/functional/function_ref.h>

#include <stop_token>

#include "server/metrics.h"
#include "server/session.h"

namespace colonnade::server {

// One call of a client, while it runs. A protocol decodes a call, has Run() do its work, and
// encodes the result or the error.
class Request {
 public:
  // Admits a call, runs `work` under the host's deadline, and counts the call for `method`. Throws
  // what the work throws, except that a cancellation which the deadline caused is kTimeout.
  static void Run(Session& session, Metrics::Method& method,
                  absl::FunctionRef<void(Request&)> work);

  Session& session() const { return session_; }
  Host& host() const { return session_.host(); }
  // The session's database, which enforces its grants.
  Database& database() const { return session_.database(); }
  // The session's handles.
  HandleTable& handles() const { return session_.handles(); }
  // Requested when the deadline passes or the session ends. Work that outlives the request, such as
  // a scanner, must not keep it.
  const std::stop_token& stop() const { return stop_; }

 private:
  Request(Session& session, std::stop_token stop) : session_(session), stop_(std::move(stop)) {}

  static void RunUntil(Deadlines::Clock::time_point deadline, Session& session,
                       absl::FunctionRef<void(Request&)> work);

  Session& session_;
  const std::stop_token stop_;
};

}  // namespace colonnade::server
