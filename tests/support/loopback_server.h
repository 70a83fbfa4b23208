#pragma once

#include <memory>
#include <string>
#include <utility>

#include "protocols/thrift_server.h"
#include "server/host.h"

namespace colonnade::test {

// Serves a database on a free port of this machine, until it is destroyed.
class LoopbackServer {
 public:
  explicit LoopbackServer(std::shared_ptr<Database> database, server::HostOptions options = {},
                          server::Security security = {})
      : host_(std::move(database), std::move(options), std::move(security)) {}

  server::Host& host() { return host_; }
  std::string address() const { return thrift_.address(); }

 private:
  server::Host host_;
  thrift::Server thrift_{host_, net::Socket::Listen("127.0.0.1:0")};
};

}  // namespace colonnade::test
