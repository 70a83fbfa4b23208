#include "thrift/server/call.h"

#include <fmt/format.h>

#include <algorithm>

#include "access/guards.h"

namespace colonnade::thrift {
namespace {

// Idle clients may hold the quarter of the budget that the cache and the writers leave.
size_t IdleAllowanceBytes(Database& database) {
  constexpr size_t kLeastBytes = size_t{16} << 20;
  const ServerLoad load = database.Servers().Next()->load.value_or(ServerLoad());
  return std::max(static_cast<size_t>(load.memory_budget_bytes) / 4, kLeastBytes);
}

}  // namespace

ServerState::ServerState(std::shared_ptr<Database> database, ServerOptions given)
    : database_(std::move(database)),
      options(std::move(given)),
      reaper(IdleAllowanceBytes(*database_), options.idle_timeout) {}

Call::Call(ServerState& state, const Socket& connection, std::stop_token on_end, std::string name)
    : server(state),
      socket(connection),
      stop(std::move(on_end)),
      identity(std::move(name)),
      rights_(state.options.grants
                  ? std::make_shared<access::Rights>(identity, *state.options.grants)
                  : nullptr),
      database_(rights_ ? access::Guard(state.database_, rights_) : state.database_) {
  JoinSession({});
}

void Call::JoinSession(std::string_view name) {
  handles = server.handle_tables.Join(fmt::format("{:?} {} {}", identity, socket.PeerHost(), name));
}

void Call::RequireAnyGrant() const {
  if (rights_) rights_->RequireAny();
}

void Call::RequireAdmin() const {
  if (rights_) rights_->Require(access::Level::kAdmin, "/");
}

// Files belong to no namespace, and one client's dump must not be another's to load.
hql::FileAccess Call::Files() const {
  if (rights_ && !rights_->Allow(access::Level::kAdmin, "/")) {
    return hql::FileAccess::None("the server's files need the admin grant on \"/\"");
  }
  const std::string& root = server.options.file_root;
  return root.empty() ? hql::FileAccess::None("start the server with --file-root DIR")
                      : hql::FileAccess::Beneath(root);
}

}  // namespace colonnade::thrift
