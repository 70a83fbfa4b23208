#pragma once

#include <memory>
#include <string_view>
#include <thread>

#include "server/host.h"

namespace httplib {
class Server;
}

namespace colonnade::http {

// Answers GET /metrics and GET /health for a host, until it is destroyed.
class Monitor {
 public:
  // `address` is numeric. The host must outlive this object. Throws kInUse.
  Monitor(const server::Host& host, std::string_view address);
  ~Monitor();

 private:
  const std::unique_ptr<httplib::Server> http_;
  std::jthread thread_;
};

}  // namespace colonnade::http
