#include "server/listener.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>

#include "exec/log.h"

namespace colonnade::server {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr milliseconds kRoundInterval{100};
constexpr milliseconds kRetryInterval{10};
// How long a new connection may take over its handshake and first call while others wait.
constexpr milliseconds kFirstCallGrace{1000};
// Refusals take threads too.
constexpr size_t kMaxRefusals = 64;

// Leaves half of the process's file descriptors to the database, which fails without them.
size_t AffordableConnections(size_t wanted) {
  rlimit descriptors = {};
  if (getrlimit(RLIMIT_NOFILE, &descriptors) != 0 || wanted <= descriptors.rlim_cur / 2) {
    return wanted;
  }
  LogWarning(fmt::format("with {} file descriptors (ulimit -n), the server takes {} connections",
                         descriptors.rlim_cur, descriptors.rlim_cur / 2));
  return descriptors.rlim_cur / 2;
}

// The connections of one kind that have not been stopped.
struct Group {
  void Add(Connection& connection) {
    ++size;
    if (!stalest || connection.waiting_since() < stalest->waiting_since()) stalest = &connection;
  }

  bool HasOneWaitingFor(milliseconds time) const {
    return stalest != nullptr && stalest->waiting_since() <= Clock::now() - time;
  }

  size_t size = 0;
  Connection* stalest = nullptr;  // The one that has waited longest for its client.
};

}  // namespace

Listener::Listener(Host& host, net::Socket socket, TransportFactory new_transport)
    : host_(host),
      socket_(std::move(socket)),
      new_transport_(std::move(new_transport)),
      limit_(AffordableConnections(host.options().max_connections)) {}

void Listener::Run(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] { socket_.HangUp(); });
  Clock::time_point next_round = Clock::now();
  while (!stop.stop_requested()) {
    if (socket_.AwaitConnection(kRoundInterval) && !Admit()) {
      std::this_thread::sleep_for(kRetryInterval);
    }
    if (Clock::now() < next_round) continue;
    next_round = Clock::now() + kRoundInterval;
    ForgetEnded();
    for (Connection& connection : connections_) connection.StopIfAbandoned();
  }
  for (Connection& connection : connections_) connection.Stop();
  connections_.clear();
}

bool Listener::Admit() {
  const Verdict verdict = connections_.size() < limit_ ? Verdict::kServe : MakeRoom();
  if (verdict == Verdict::kAskAgain) return false;
  net::Socket socket = socket_.Accept();
  if (!socket.is_open()) {
    refusal_log_.Warn("a connection could not be accepted, perhaps for want of a descriptor");
    return false;
  }
  std::optional<Error> refusal;
  if (verdict == Verdict::kRefuse) {
    refusal.emplace(Code::kLimitExceeded,
                    fmt::format("the server has its {} connections (--max-connections)", limit_));
    refusal_log_.Warn(fmt::format("refused {}: {}", socket.PeerHost(), refusal->detail()));
  }
  try {
    connections_.emplace_back(host_, new_transport_(std::move(socket)), std::move(refusal),
                              handshake_log_);
  } catch (const std::system_error& error) {
    refusal_log_.Warn(
        fmt::format("a connection was dropped for want of a thread: {}", error.what()));
  }
  return true;
}

Listener::Verdict Listener::MakeRoom() {
  ForgetEnded();
  Group silent;
  Group established;
  Group refused;
  for (Connection& connection : connections_) {
    if (connection.is_stopped()) continue;
    Group& served = connection.has_called() ? established : silent;
    (connection.is_refused() ? refused : served).Add(connection);
  }
  // A stopped connection may take a while to end, and has its thread until then.
  const size_t ending = connections_.size() - silent.size - established.size - refused.size;
  if (ending >= std::max(limit_ / 4, kMaxRefusals)) return Verdict::kAskAgain;
  if (silent.size + established.size < limit_) return Verdict::kServe;
  if (silent.HasOneWaitingFor(kFirstCallGrace)) return Displace(*silent.stalest);
  if (silent.size != 0) return Verdict::kAskAgain;  // It will soon have called, or be displaced.
  if (established.HasOneWaitingFor(host_.options().connection_grace)) {
    return Displace(*established.stalest);
  }
  if (refused.size < kMaxRefusals) return Verdict::kRefuse;
  refused.stalest->Stop();
  return Verdict::kRefuse;
}

Listener::Verdict Listener::Displace(Connection& connection) {
  displacement_log_.Warn(fmt::format(
      "closed an idle connection from {} to make room: the server has its {} connections "
      "(--max-connections)",
      connection.PeerHost(), limit_));
  connection.Stop();
  return Verdict::kServe;
}

void Listener::ForgetEnded() {
  connections_.remove_if([](const Connection& connection) { return connection.has_ended(); });
}

}  // namespace colonnade::server
