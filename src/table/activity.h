#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "colonnade/stream.h"
#include "table/core.h"
#include "table/peer_messages.h"
#include "table/query_registry.h"

namespace colonnade {

// Reports the running queries and the load of this process and of its peers, and answers the peers
// that ask for ours. Thread-safe.
class Activity : public std::enable_shared_from_this<Activity> {
 public:
  explicit Activity(std::shared_ptr<Core> core);
  ~Activity();

  // Implements Database::TrackQuery().
  std::unique_ptr<TrackedQuery> Track(std::string text, std::string owner) {
    return queries_->Track(std::move(text), std::move(owner));
  }
  // Implements Database::Queries(). The queries of a peer that does not answer are left out.
  std::vector<QueryStatus> Queries();
  // Implements Database::KillQuery().
  void Kill(int64_t id);
  // Implements Database::Servers().
  Stream<ServerStatus> Servers();

 private:
  // Returns this process, and then its peers.
  std::vector<Peers::Peer> Everyone() const;
  // Asks the servers for their load, all at once.
  BatchIteratorPtr<ServerStatus> StatusOf(const std::vector<Peers::Peer>& servers);
  // Has a peer, or this process itself, answer a request of peer_messages.h.
  std::string Ask(int64_t peer, const PeerRequest& request, const std::stop_token& stop);
  // Returns this process's answer to a request of peer_messages.h.
  std::string Answer(std::string_view request);
  ServerLoad OwnLoad() const;

  const std::shared_ptr<Core> core_;
  Peers* const peers_;
  const int64_t own_id_;
  const std::shared_ptr<QueryRegistry> queries_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace colonnade
