#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "access/grants.h"
#include "colonnade/database.h"
#include "thrift/wire/socket.h"
#include "thrift/wire/tls.h"

namespace colonnade::thrift {

inline constexpr std::string_view kDefaultAddress = "127.0.0.1:15867";

struct ServerOptions {
  // HQL and backups use files only beneath this directory, and none if it is empty.
  std::string file_root = {};
  // Called, on a connection's thread, for a client's `shutdown`. It should have another thread
  // destroy the server. Without it the call is refused with a message that names --allow-shutdown.
  std::function<void()> on_shutdown = {};
  // Each connection has a thread. At the limit, a newcomer takes the place of an idle connection.
  // If there is none, its first call fails with kLimitExceeded.
  size_t max_connections = 1024;
  // For that, a connection that has made a call is idle once it has waited this long for its
  // client.
  std::chrono::milliseconds connection_grace = std::chrono::seconds(5);
  // A scanner or a snapshot that is not used for this long expires, and a mutator flushes.
  std::chrono::milliseconds idle_timeout = std::chrono::minutes(30);
  // Of one client, and of the server's shared mutators.
  size_t max_handles = 100'000;
  // With it, a client is known by the name in its certificate.
  std::optional<TlsContext> tls = {};
  // Without them, every client may do anything.
  std::optional<std::vector<access::Grant>> grants = {};
};

// Serves Hypertable's HqlService and ColonnadeService, on threads of its own, until it is
// destroyed.
class Server {
 public:
  // `listener` comes from Socket::Listen(), so a program can claim its port before it touches its
  // data.
  Server(Socket listener, std::shared_ptr<Database> database, ServerOptions options = {});
  // Closes the port and the connections, ends their work, and flushes every open mutator.
  ~Server();

  // "HOST:PORT", with the port that was bound.
  std::string address() const;
  // Those that are open.
  size_t connections() const;
  // As Service::Metrics().
  std::string CallMetrics() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace colonnade::thrift
