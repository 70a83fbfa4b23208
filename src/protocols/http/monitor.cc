#include "protocols/http/monitor.h"

#include <fmt/core.h>
#include <httplib.h>

#include "model/text.h"
#include "net/socket.h"

namespace colonnade::http {

Monitor::Monitor(const server::Host& host, std::string_view address)
    : http_(std::make_unique<httplib::Server>()) {
  http_->Get("/metrics", [&](const httplib::Request& /*request*/, httplib::Response& response) {
    response.set_content(host.MetricsText(), "text/plain; version=0.0.4");
  });
  http_->Get("/health", [&](const httplib::Request& /*request*/, httplib::Response& response) {
    const Health health = host.CheckHealth();
    response.status = health.level == Health::Level::kCritical ? 503 : 200;
    const char* const prefix = health.level == Health::Level::kWarning ? "warning: " : "";
    response.set_content((health.text.empty() ? "ok" : prefix + health.text) + "\n", "text/plain");
  });
  http_->set_payload_max_length(0);
  http_->set_keep_alive_max_count(1);
  http_->set_keep_alive_timeout(1);
  http_->set_read_timeout(1);
  const auto port = ParseInteger(address.substr(address.rfind(':') + 1));
  if (!http_->bind_to_port(net::HostOf(address), static_cast<int>(port.value()))) {
    throw Error(Code::kInUse, fmt::format("cannot listen on {}", address));
  }
  thread_ = std::jthread([this] { http_->listen_after_bind(); });
  while (!http_->is_running()) std::this_thread::yield();  // Until then it cannot be stopped.
}

Monitor::~Monitor() { http_->stop(); }

}  // namespace colonnade::http
