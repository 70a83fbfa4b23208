#include "server/host.h"

#include <algorithm>
#include <cassert>

#include "server/guards.h"
#include "server/session.h"

namespace colonnade::server {
namespace {

// Idle clients may hold the quarter of the budget that the cache and the writers leave.
size_t IdleAllowanceBytes(Database& database) {
  constexpr size_t kLeastBytes = size_t{16} << 20;
  const ServerLoad load = database.Servers().Next()->load.value_or(ServerLoad());
  return std::max(static_cast<size_t>(load.memory_budget_bytes) / 4, kLeastBytes);
}

}  // namespace

Host::Host(std::shared_ptr<Database> database, HostOptions options, Security security)
    : database_(std::move(database)),
      options_(std::move(options)),
      reaper_(IdleAllowanceBytes(*database_), options_.idle_timeout),
      security_(std::move(security)) {
  if (security_.grants) PrepareForGuards(*database_);
}

Host::~Host() { assert(sessions_.empty()); }

std::optional<net::TlsContext> Host::tls() const {
  const std::lock_guard lock(mutex_);
  return security_.tls;
}

size_t Host::Reload(Security security) {
  const std::lock_guard lock(mutex_);
  assert(security.tls.has_value() == security_.tls.has_value());
  assert(security.grants.has_value() == security_.grants.has_value());
  security_ = std::move(security);
  if (!security_.grants) return 0;
  size_t ended = 0;
  for (Session* const session : sessions_) {
    if (!session->rights_->Update(*security_.grants)) continue;
    handle_tables_.Seal(session->identity());
    session->End();
    ++ended;
  }
  return ended;
}

Health Host::CheckHealth() const { return Health::Of(Load()); }

std::string Host::MetricsText() const { return metrics_.Text(Load(), connections_); }

// A cluster that cannot be reached has no load to tell of, which is itself the fault.
ServerLoad Host::Load() const try {
  const std::optional<ServerLoad> load = database_->Servers().Next()->load;
  return load.value_or(ServerLoad{.fault = Health::Of(std::nullopt).text});
} catch (const Error& error) {
  return {.fault = error.what()};
}

}  // namespace colonnade::server
