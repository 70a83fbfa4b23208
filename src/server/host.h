#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "colonnade/database.h"
#include "server/deadlines.h"
#include "server/handles.h"
#include "server/metrics.h"
#include "server/mutator.h"
#include "server/reaper.h"
#include "server/security.h"

namespace colonnade::server {

class Session;

// The limits of a server, and what it lets clients do beside using the database.
struct HostOptions {
  // Statements and backups use files only beneath this directory, and none if it is empty.
  std::string file_root = {};
  // Called, on a request's thread, when a client asks the server to stop. It should have another
  // thread destroy the server. Without it the request is refused.
  std::function<void()> on_shutdown = {};
  // Each connection has a thread. At the limit, a newcomer takes the place of an idle connection.
  // If there is none, its first call fails with kLimitExceeded.
  size_t max_connections = 1024;
  // A connection that has made a call may be displaced once it has waited this long for its client.
  std::chrono::milliseconds connection_grace = std::chrono::seconds(5);
  // A scanner or a snapshot that is not used for this long expires, and a mutator flushes.
  std::chrono::milliseconds idle_timeout = std::chrono::minutes(30);
  // A request that runs for this long is stopped. 0 sets no limit.
  std::chrono::milliseconds call_timeout = {};
  // The most handles that one client may hold.
  size_t max_handles = 100'000;
};

// What all the protocols of a server share: the database, who may use it, the limits and the
// metrics. It does not hand out the database, so a protocol reaches that only through a Session,
// which enforces the grants. It must outlive its sessions and its protocols. Thread-safe.
class Host {
 public:
  explicit Host(std::shared_ptr<Database> database, HostOptions options = {},
                Security security = {});
  ~Host();

  const HostOptions& options() const { return options_; }
  // Returns what a new connection shakes hands with, or nullopt if the server has no TLS.
  std::optional<net::TlsContext> tls() const;

  // Puts new certificates and grants in force. The certificates are for new connections, and the
  // grants hold at once. An identity that has lost a right also loses its sessions and their
  // handles, since those may be reading what it may no longer read. Returns the number of such
  // sessions. REQUIRES: `security` has TLS and grants if and only if the host was made with them.
  size_t Reload(Security security);

  // Returns the health of the database, without throwing if its storage cannot be reached.
  Health CheckHealth() const;
  // Returns the metrics in Prometheus's text format.
  std::string MetricsText() const;

  Metrics& metrics() { return metrics_; }
  Reaper& reaper() { return reaper_; }
  PeriodicFlusher& flusher() { return flusher_; }
  Deadlines& deadlines() { return deadlines_; }
  // The number of open connections of every Listener. Bigtable's port has none, and is not counted.
  std::atomic<size_t>& connections() { return connections_; }

 private:
  friend class Session;

  ServerLoad Load() const;

  const std::shared_ptr<Database> database_;
  const HostOptions options_;
  Metrics metrics_;
  std::atomic<size_t> connections_ = 0;
  Reaper reaper_;
  HandleTables handle_tables_{reaper_, options_.max_handles};
  PeriodicFlusher flusher_;
  Deadlines deadlines_;

  mutable std::mutex mutex_;  // Guards the two below, so that no session misses a reload.
  Security security_;
  std::set<Session*> sessions_;
};

}  // namespace colonnade::server
