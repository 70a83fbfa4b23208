#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "protocols/http/listener.h"
#include "server/host.h"

namespace colonnade::http {

// Answers GET /metrics and GET /health for a host, until it is destroyed.
class Monitor {
 public:
  // `address` is numeric. The host must outlive this object. Throws kInUse.
  Monitor(const server::Host& host, std::string_view address);
  ~Monitor();

 private:
  const std::unique_ptr<httplib::Server> http_;
  std::optional<Listener> listener_;
};

}  // namespace colonnade::http
