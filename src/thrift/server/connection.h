#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "thrift/server/service.h"

namespace colonnade::thrift {

// A client's socket, and the thread that answers it. Thread-safe.
class Connection {
 public:
  // Given a refusal, it answers one call with that, and ends.
  Connection(Socket socket, ServerState& server, const Service& service,
             std::optional<Error> refusal);

  bool is_refused() const { return is_refused_; }
  bool has_ended() const { return has_ended_; }
  bool is_stopped() const { return stop_.stop_requested(); }
  // Whether a whole call has ever arrived, which with TLS follows the handshake.
  bool has_called() const { return has_called_; }
  // As Channel::waiting_since().
  std::chrono::steady_clock::time_point waiting_since() const { return channel_.waiting_since(); }
  std::string PeerHost() const { return channel_.socket().PeerHost(); }

  // Hangs up, and ends the running call. It does not wait for the thread.
  void Stop();
  // Ends the running call if the client has hung up, which its own thread would not notice.
  void StopIfAbandoned();

 private:
  void Run(const Service& service, const std::optional<Error>& refusal);
  std::string Identify();
  // Returns only for a frame that is too large to read.
  Error Serve(const Service& service, const std::string& identity);

  Channel channel_;
  ServerState& server_;
  const bool is_refused_;
  std::stop_source stop_;
  std::atomic<bool> has_called_ = false;
  std::atomic<bool> is_busy_ = false;
  std::atomic<bool> has_ended_ = false;
  std::jthread thread_;
};

}  // namespace colonnade::thrift
