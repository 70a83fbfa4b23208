#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "colonnade/database.h"
#include "colonnade/file_access.h"
#include "server/grants.h"
#include "server/handles.h"
#include "server/host.h"

namespace colonnade::server {

// Who is at the other end of a connection.
struct Client {
  std::string identity = {};     // The name in its certificate. Empty without TLS.
  std::string host = {};         // Its numeric address.
  std::string server_host = {};  // The numeric address at which it has reached the server.
};

// One client's use of a host: its identity, the database as it may use that, and its handles. The
// handles are shared with the other sessions of the same identity and address, and end with the
// last of them. One request runs at a time.
class Session {
 public:
  // The protocol requests `stop` once nobody waits for an answer. `hang_up` is how the host ends
  // the session: it must request that stop and close the connection, without waiting for either.
  Session(Host& host, Client client, std::stop_token stop, std::function<void()> hang_up);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  Host& host() const { return host_; }
  const Client& client() const { return client_; }
  const std::string& identity() const { return client_.identity; }

  // The database, which refuses what the identity's grants do not allow.
  Database& database() const { return *database_; }
  const std::shared_ptr<Database>& shared_database() const { return database_; }
  // Returns the server's files that the identity may use.
  FileAccess Files() const;
  // Asks the server to stop. Throws kNotPermitted unless the host allows that, and the identity is
  // an admin of "/".
  void ShutDownServer() const;
  // Returns the host's metrics. Throws kNotPermitted unless the identity is an admin of "/".
  std::string MetricsText() const;
  // Throws kNotPermitted if the identity has no grant at all, or kCancelled once the session has
  // ended.
  void Admit() const;

  HandleTable& handles() const { return *handles_; }
  // From now on, shares handles only with the sessions that have joined a group of the same name.
  void JoinGroup(std::string name);

  // Requested when the client hangs up, the session is ended or the server stops.
  const std::stop_token& stop() const { return stop_; }

 private:
  friend class Host;

  // Stops the running request, and admits no other. The host calls this from any thread.
  void End();

  Host& host_;
  const Client client_;
  const std::stop_token stop_;
  const std::function<void()> hang_up_;
  std::atomic<bool> has_ended_ = false;
  std::shared_ptr<Rights> rights_;  // Null if everyone may do anything.
  std::shared_ptr<Database> database_;
  std::shared_ptr<HandleTable> handles_;
};

}  // namespace colonnade::server
