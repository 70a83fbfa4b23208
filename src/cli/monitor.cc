#include "cli/monitor.h"

#include <fmt/core.h>
#include <httplib.h>

#include "api/health.h"
#include "model/text.h"

namespace colonnade::cli {
namespace {

// A cluster that cannot be reached has no load to tell of.
ServerLoad LoadOf(Database& database) try {
  return database.Servers().Next()->load.value_or(
      ServerLoad{.fault = "the storage does not answer"});
} catch (const Error& error) {
  return {.fault = error.what()};
}

std::string Metrics(const ServerLoad& load, const thrift::Server& server) {
  std::string text;
  const auto gauge = [&text](std::string_view name, auto value, std::string_view help) {
    text += fmt::format("# HELP colonnade_{0} {1}\n# TYPE colonnade_{0} gauge\ncolonnade_{0} {2}\n",
                        name, help, value);
  };
  gauge("healthy", load.fault.empty() ? 1 : 0, "Whether the storage takes writes.");
  gauge("warning", load.warning.empty() ? 0 : 1, "Whether STATUS has a warning.");
  gauge("uptime_seconds", std::chrono::duration<double>(load.uptime).count(), "Since the start.");
  gauge("connections", server.connections(), "Open Thrift connections.");
  gauge("queries", load.queries, "Running queries and open scanners.");
  gauge("snapshots", load.snapshots, "Open snapshots, each of which holds on to disk space.");
  gauge("memory_budget_bytes", load.memory_budget_bytes, "What --memory allows.");
  gauge("memory_used_bytes", load.memory_used_bytes, "What caches and buffers take of that.");
  gauge("disk_bytes", load.disk_bytes, "What the data takes.");
  return text + server.CallMetrics();
}

}  // namespace

Monitor::Monitor(std::string_view address, Database& database, const thrift::Server& server)
    : http_(std::make_unique<httplib::Server>()) {
  http_->Get("/metrics", [&](const httplib::Request& /*request*/, httplib::Response& response) {
    response.set_content(Metrics(LoadOf(database), server), "text/plain; version=0.0.4");
  });
  http_->Get("/health", [&](const httplib::Request& /*request*/, httplib::Response& response) {
    const Health health = Health::Of(LoadOf(database));
    response.status = health.level == Health::Level::kCritical ? 503 : 200;
    const char* const prefix = health.level == Health::Level::kWarning ? "warning: " : "";
    response.set_content((health.text.empty() ? "ok" : prefix + health.text) + "\n", "text/plain");
  });
  http_->set_payload_max_length(0);
  http_->set_keep_alive_max_count(1);
  http_->set_keep_alive_timeout(1);
  http_->set_read_timeout(1);
  const auto port = ParseInteger(address.substr(address.rfind(':') + 1));
  if (!http_->bind_to_port(thrift::HostOf(address), static_cast<int>(port.value()))) {
    throw Error(Code::kInUse, fmt::format("cannot listen on {}", address));
  }
  thread_ = std::jthread([this] { http_->listen_after_bind(); });
  while (!http_->is_running()) std::this_thread::yield();  // Until then it cannot be stopped.
}

Monitor::~Monitor() { http_->stop(); }

}  // namespace colonnade::cli
