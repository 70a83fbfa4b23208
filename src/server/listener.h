#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <stop_token>
#include <string>
#include <thread>

#include "net/socket.h"
#include "server/connection.h"
#include "server/host.h"
#include "server/throttled_log.h"
#include "server/transport.h"

namespace colonnade::server {

// Accepts the connections of one port, on a thread of its own, and keeps their number within
// HostOptions::max_connections.
class Listener {
 public:
  // `socket` comes from Socket::Listen(), so a program can claim its port before it touches its
  // data.
  Listener(Host& host, net::Socket socket, TransportFactory new_transport);
  // Closes the port and the connections, ends their work, and flushes their mutators.
  ~Listener() = default;

  // Returns "HOST:PORT", with the port that was bound.
  std::string address() const { return socket_.LocalAddress(); }

 private:
  enum class Verdict : uint8_t { kServe, kRefuse, kAskAgain };

  void Run(const std::stop_token& stop);
  // Takes the next connection from the socket's queue, or returns false to leave it there.
  bool Admit();
  // Decides on a newcomer when the server may be full, and closes an idle connection for it if need
  // be. Those that have never made a call go first, since they have nothing to lose.
  Verdict MakeRoom();
  Verdict Displace(Connection& connection);
  void ForgetEnded();

  Host& host_;
  const net::Socket socket_;
  const TransportFactory new_transport_;
  const size_t limit_;
  ThrottledLog refusal_log_;
  ThrottledLog displacement_log_;
  ThrottledLog handshake_log_;
  std::list<Connection> connections_;  // The thread's own.
  std::jthread thread_{[this](const std::stop_token& stop) { Run(stop); }};
};

}  // namespace colonnade::server
