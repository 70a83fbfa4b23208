#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "net/socket.h"
#include "server/host.h"

namespace colonnade::thrift {

inline constexpr std::string_view kDefaultAddress = "127.0.0.1:15867";

// Serves Hypertable's methods and Colonnade's own on one port, until it is destroyed.
class Server {
 public:
  // `socket` comes from Socket::Listen(). The host must outlive this object.
  Server(server::Host& host, net::Socket socket);
  // Closes the port and the connections, ends their work, and flushes every open mutator.
  ~Server();

  // Returns "HOST:PORT", with the port that was bound.
  std::string address() const;

 private:
  struct Parts;

  const std::unique_ptr<Parts> parts_;
};

}  // namespace colonnade::thrift
