#include "thrift/server/server.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <list>
#include <thread>

#include "access/guards.h"
#include "exec/log.h"
#include "thrift/server/connection.h"

namespace colonnade::thrift {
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

class Server::Impl {
 public:
  Impl(Socket listener, std::shared_ptr<Database> database, ServerOptions options)
      : listener_(std::move(listener)),
        state_{std::move(database), std::move(options)},
        acceptor_([this](const std::stop_token& stop) { Accept(stop); }) {}

  std::string address() const { return listener_.LocalAddress(); }
  size_t connections() const { return open_connections_; }
  const Service& service() const { return service_; }

 private:
  enum class Verdict : uint8_t { kServe, kRefuse, kAskAgain };

  void Accept(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { listener_.HangUp(); });
    Clock::time_point next_round = Clock::now();
    while (!stop.stop_requested()) {
      if (listener_.AwaitConnection(kRoundInterval) && !Admit()) {
        std::this_thread::sleep_for(kRetryInterval);
      }
      if (Clock::now() < next_round) continue;
      next_round = Clock::now() + kRoundInterval;
      Reap();
      for (Connection& connection : connections_) connection.StopIfAbandoned();
    }
    for (Connection& connection : connections_) connection.Stop();
    connections_.clear();
  }

  // Takes the next connection from the listener's queue, or returns false to leave it there.
  bool Admit() {
    const Verdict verdict = connections_.size() < limit_ ? Verdict::kServe : MakeRoom();
    if (verdict == Verdict::kAskAgain) return false;
    Socket socket = listener_.Accept();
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
      connections_.emplace_back(std::move(socket), state_, service_, std::move(refusal));
    } catch (const std::system_error& error) {
      refusal_log_.Warn(
          fmt::format("a connection was dropped for want of a thread: {}", error.what()));
    }
    return true;
  }

  // Decides on a newcomer when the server may be full, and closes an idle connection for it if need
  // be. Those that have never made a call go first, since they have nothing to lose.
  Verdict MakeRoom() {
    Reap();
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
    if (established.HasOneWaitingFor(state_.options.connection_grace)) {
      return Displace(*established.stalest);
    }
    if (refused.size < kMaxRefusals) return Verdict::kRefuse;
    refused.stalest->Stop();
    return Verdict::kRefuse;
  }

  Verdict Displace(Connection& connection) {
    displacement_log_.Warn(fmt::format(
        "closed an idle connection from {} to make room: the server has its {} connections "
        "(--max-connections)",
        connection.PeerHost(), limit_));
    connection.Stop();
    return Verdict::kServe;
  }

  void Reap() {
    connections_.remove_if([](const Connection& connection) { return connection.has_ended(); });
    open_connections_ = connections_.size();
  }

  const Socket listener_;
  const Service service_;
  ServerState state_;
  const size_t limit_ = AffordableConnections(state_.options.max_connections);
  ThrottledLog refusal_log_;
  ThrottledLog displacement_log_;
  std::list<Connection> connections_;         // The acceptor's own.
  std::atomic<size_t> open_connections_ = 0;  // As of its last round.
  std::jthread acceptor_;
};

Server::Server(Socket listener, std::shared_ptr<Database> database, ServerOptions options) {
  if (options.grants) access::PrepareForGuards(*database);
  impl_ = std::make_unique<Impl>(std::move(listener), std::move(database), std::move(options));
}

Server::~Server() = default;

std::string Server::address() const { return impl_->address(); }

size_t Server::connections() const { return impl_->connections(); }

std::string Server::CallMetrics() const { return impl_->service().Metrics(); }

}  // namespace colonnade::thrift
