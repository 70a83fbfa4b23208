#pragma once

#include <memory>
#include <string_view>
#include <thread>

#include "colonnade/database.h"
#include "thrift/server/server.h"

namespace httplib {
class Server;
}

namespace colonnade::cli {

// Answers GET /metrics and GET /health for a server, until it is destroyed.
class Monitor {
 public:
  // `address` is numeric. The database and the server must outlive this object. Throws kInUse.
  Monitor(std::string_view address, Database& database, const thrift::Server& server);
  ~Monitor();

 private:
  const std::unique_ptr<httplib::Server> http_;
  std::jthread thread_;
};

}  // namespace colonnade::cli
