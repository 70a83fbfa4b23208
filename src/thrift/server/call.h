#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "colonnade/database.h"
#include "model/path.h"
#include "thrift/server/handles.h"
#include "thrift/server/mutators.h"
#include "thrift/server/server.h"
#include "thrift/wire/socket.h"

namespace colonnade::thrift {

// What all connections share.
struct ServerState {
  const std::shared_ptr<Database> database;
  const ServerOptions options;
  HandleTables handle_tables = {};
  PeriodicFlusher flusher = {};
  SharedMutators shared_mutators{flusher};
};

// It stands for a path, whatever becomes of the namespace.
struct NamespaceHandle final : Handle {
  static constexpr Code kBadId = Code::kBadNamespaceId;
  static constexpr std::string_view kName = "namespace";

  explicit NamespaceHandle(std::string canonical_path) : path(std::move(canonical_path)) {}

  const std::string path;
};

// What the calls of one connection run with.
struct Call {
  ServerState& server;
  const Socket& socket;
  // Requested when the client hangs up or the server stops.
  const std::stop_token stop;
  std::shared_ptr<HandleTable> handles;

  Database& database() const { return *server.database; }
  std::string NamespacePath(int64_t ns) const { return handles->Get<NamespaceHandle>(ns)->path; }
  std::string TablePath(int64_t ns, std::string_view name) const {
    return JoinPath(NamespacePath(ns), name);
  }
  std::shared_ptr<Table> OpenTable(int64_t ns, std::string_view name) const {
    return database().OpenTable(TablePath(ns, name));
  }
};

}  // namespace colonnade::thrift
