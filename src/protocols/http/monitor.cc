#include "protocols/http/monitor.h"

#include <httplib.h>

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
  http_->set_read_timeout(1);
  listener_.emplace(*http_, address);
}

Monitor::~Monitor() = default;

}  // namespace colonnade::http
