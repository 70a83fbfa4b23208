#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "colonnade/stream.h"
#include "table/core.h"
#include "table/query_registry.h"

namespace colonnade {

// The queries and the load of this process and of its peers. Its calls are those of Database.
// Thread-safe.
class Activity : public std::enable_shared_from_this<Activity> {
 public:
  explicit Activity(std::shared_ptr<Core> core);
  ~Activity();

  std::unique_ptr<TrackedQuery> Track(std::string text, std::string owner) {
    return queries_->Track(std::move(text), std::move(owner));
  }
  std::vector<QueryStatus> Queries();
  void Kill(int64_t id);
  Stream<ServerStatus> Servers();

 private:
  // This process comes first.
  std::vector<Peers::Peer> Everyone() const;
  BatchIteratorPtr<ServerStatus> StatusOf(const std::vector<Peers::Peer>& servers);
  // Runs a request here or at a peer. Both it and the answer are CBOR.
  std::string Ask(int64_t peer, std::string_view request, const std::stop_token& stop);
  std::string Answer(std::string_view request);

  const std::shared_ptr<Core> core_;
  Peers* const peers_;
  const int64_t own_id_;
  const std::shared_ptr<QueryRegistry> queries_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace colonnade
