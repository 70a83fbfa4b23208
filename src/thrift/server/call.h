#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "access/grants.h"
#include "colonnade/hql.h"
#include "model/path.h"
#include "thrift/server/handles.h"
#include "thrift/server/server.h"
#include "thrift/server/shared_mutators.h"
#include "thrift/server/throttled_log.h"
#include "thrift/wire/socket.h"

namespace colonnade::thrift {

// What all connections share.
class ServerState {
  friend class Call;  // No method gets past its guard.
  const std::shared_ptr<Database> database_;

 public:
  ServerState(std::shared_ptr<Database> database, ServerOptions given);

  const ServerOptions options;
  Reaper reaper;
  HandleTables handle_tables{reaper, options.max_handles};
  PeriodicFlusher flusher;
  SharedMutators shared_mutators{reaper, flusher, options.max_handles, options.idle_timeout};
  ThrottledLog handshake_log;
};

// It stands for a path, whatever becomes of the namespace.
struct NamespaceHandle final : Handle {
  static constexpr Code kBadId = Code::kBadNamespaceId;
  static constexpr std::string_view kName = "namespace";

  explicit NamespaceHandle(std::string canonical_path) : path(std::move(canonical_path)) {}

  const std::string path;
};

// What the calls of one connection run with.
class Call {
 public:
  Call(ServerState& state, const Socket& connection, std::stop_token on_end, std::string name);

  ServerState& server;
  const Socket& socket;
  // Requested when the client hangs up or the server stops.
  const std::stop_token stop;
  const std::string identity;  // The name in its certificate. Empty without TLS.
  std::shared_ptr<HandleTable> handles;

  // From now on it shares handles with the connections of its identity and address that have joined
  // under this name.
  void JoinSession(std::string_view name);

  // The database enforces the grants. These three are for what does not go through it.
  void RequireAnyGrant() const;
  void RequireAdmin() const;
  hql::FileAccess Files() const;

  Database& database() const { return *database_; }
  const std::shared_ptr<Database>& shared_database() const { return database_; }
  std::string NamespacePath(int64_t ns) const { return handles->Get<NamespaceHandle>(ns)->path; }
  std::string TablePath(int64_t ns, std::string_view name) const {
    return JoinPath(NamespacePath(ns), name);
  }
  std::shared_ptr<Table> OpenTable(int64_t ns, std::string_view name) const {
    return database().OpenTable(TablePath(ns, name));
  }

 private:
  const std::shared_ptr<const access::Rights> rights_;  // Null if everyone may do anything.
  const std::shared_ptr<Database> database_;
};

}  // namespace colonnade::thrift
