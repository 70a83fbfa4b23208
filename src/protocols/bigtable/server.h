#pragma once

#include <memory>
#include <string>

#include "server/host.h"

namespace colonnade::bigtable {

// Answers Bigtable's clients for a host, in plain text, until it is destroyed.
class Server {
 public:
  virtual ~Server() = default;
};

// Starts a server, whose clients all have the one identity. `address` is numeric. The host must
// outlive the server, and have its database in this process. Throws kInUse, or kNotImplemented in a
// build without gRPC.
std::unique_ptr<Server> Serve(server::Host& host, const std::string& address, std::string identity);

}  // namespace colonnade::bigtable
