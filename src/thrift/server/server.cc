#include "thrift/server/server.h"

#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <list>
#include <thread>

#include "access/guards.h"
#include "exec/log.h"
#include "thrift/server/service.h"

namespace colonnade::thrift {
namespace {

// A client's socket, and the thread that answers it.
class Connection {
 public:
  // Given a refusal, it answers one call with that, and ends.
  Connection(Socket socket, ServerState& server, const Service& service,
             std::optional<Error> refusal)
      : channel_(std::move(socket)),
        server_(server),
        thread_([this, &service, refusal = std::move(refusal)] { Run(service, refusal); }) {}

  bool has_ended() const { return has_ended_; }

  void Stop() {
    stop_.request_stop();
    channel_.socket().HangUp();
  }

  // Its thread would not notice until the call is over.
  void StopIfAbandoned() {
    if (is_busy_ && channel_.socket().IsHungUp()) stop_.request_stop();
  }

 private:
  void Run(const Service& service, const std::optional<Error>& refusal) {
    try {
      const std::string identity = Identify();
      channel_.Refuse(refusal ? *refusal : Serve(service, identity));
    } catch (const std::exception&) {
      channel_.socket().HangUp();  // It was lost, or the client does not speak Thrift.
    }
    has_ended_ = true;
  }

  std::string Identify() try {
    return server_.options.tls ? channel_.StartTls(*server_.options.tls) : "";
  } catch (const Error& error) {
    LogWarning(error.detail());
    channel_.Linger();
    throw;
  }

  // Returns only for a frame that is too large to read.
  Error Serve(const Service& service, const std::string& identity) {
    Call call(server_, channel_.socket(), stop_.get_token(), identity);
    for (MessageHeader header;; is_busy_ = false) {
      try {
        channel_.Receive(header);
      } catch (const Error& error) {
        if (error.code() != Code::kLimitExceeded) throw;
        return error;
      }
      is_busy_ = true;
      service.Answer(call, channel_, header);
    }
  }

  Channel channel_;
  ServerState& server_;
  std::stop_source stop_;
  std::atomic<bool> is_busy_ = false;
  std::atomic<bool> has_ended_ = false;
  std::jthread thread_;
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
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kRoundInterval{100};

  void Accept(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { listener_.HangUp(); });
    Clock::time_point next_round = Clock::now();
    while (!stop.stop_requested()) {
      if (listener_.AwaitConnection(kRoundInterval)) Admit(listener_.Accept());
      if (Clock::now() < next_round) continue;
      next_round = Clock::now() + kRoundInterval;
      Reap();
      for (Connection& connection : connections_) connection.StopIfAbandoned();
    }
    for (Connection& connection : connections_) connection.Stop();
    connections_.clear();
  }

  void Admit(Socket socket) {
    // Without descriptors to spare, the connection stays in the queue.
    if (!socket.is_open()) return std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const size_t limit = state_.options.max_connections;
    if (connections_.size() >= limit) Reap();
    if (connections_.size() >= 2 * limit) return;  // Refusals take threads too.
    std::optional<Error> refusal;
    if (connections_.size() >= limit) {
      refusal.emplace(Code::kLimitExceeded,
                      fmt::format("the server has its {} connections (--max-connections)", limit));
    }
    try {
      connections_.emplace_back(std::move(socket), state_, service_, std::move(refusal));
    } catch (const std::system_error& error) {
      LogWarning(fmt::format("a connection was dropped for want of a thread: {}", error.what()));
    }
  }

  void Reap() {
    connections_.remove_if([](const Connection& connection) { return connection.has_ended(); });
    open_connections_ = connections_.size();
  }

  const Socket listener_;
  const Service service_;
  ServerState state_;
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
