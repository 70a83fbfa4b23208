#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "server/host.h"
#include "server/throttled_log.h"
#include "server/transport.h"

namespace colonnade::server {

// A client's socket, and the thread that identifies the client and answers its calls in a Session.
// Thread-safe.
class Connection {
 public:
  // Given a refusal, it answers one call with that, and ends. Failed handshakes go to the log.
  Connection(Host& host, std::unique_ptr<Transport> transport, std::optional<Error> refusal,
             ThrottledLog& handshake_log);

  bool is_refused() const { return is_refused_; }
  bool has_ended() const { return has_ended_; }
  bool is_stopped() const { return stop_.stop_requested(); }
  // Whether a whole call has ever arrived, which with TLS follows the handshake.
  bool has_called() const { return has_called_; }
  // Returns when the server began to wait for the client, or the end of time while a call runs.
  std::chrono::steady_clock::time_point waiting_since() const {
    return transport_->waiting_since();
  }
  std::string PeerHost() const { return transport_->socket().PeerHost(); }

  // Hangs up, and ends the running call. It does not wait for the thread.
  void Stop();
  // Ends the running call if the client has hung up, which its own thread would not notice.
  void StopIfAbandoned();

 private:
  void Run(const std::optional<Error>& refusal);
  std::string Identify();
  // Answers calls until the connection is lost, which throws. Returns only for a call that is too
  // large to read, with the error to refuse it with.
  Error Serve(std::string identity);

  Host& host_;
  const std::unique_ptr<Transport> transport_;
  ThrottledLog& handshake_log_;
  const bool is_refused_;
  std::stop_source stop_;
  std::atomic<bool> has_called_ = false;
  std::atomic<bool> is_busy_ = false;
  std::atomic<bool> has_ended_ = false;
  std::jthread thread_;
};

}  // namespace colonnade::server
