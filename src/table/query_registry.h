#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "colonnade/activity.h"

namespace colonnade {

// The queries that run in this process. Thread-safe.
class QueryRegistry : public std::enable_shared_from_this<QueryRegistry> {
 public:
  // Ids count up from the one after `last_id`. `slow` is Options::slow_query_time.
  QueryRegistry(int64_t last_id, std::chrono::milliseconds slow) : slow_(slow), last_id_(last_id) {}

  // Lists a query until the returned object is destroyed.
  std::unique_ptr<TrackedQuery> Track(std::string text, std::string owner);
  // Returns the running queries, by ascending id.
  std::vector<QueryStatus> List() const;
  // Asks the query with this id to stop. Returns false if there is none.
  bool Kill(int64_t id) const;

 private:
  class Query;

  const std::chrono::milliseconds slow_;
  mutable std::mutex mutex_;
  int64_t last_id_;
  std::map<int64_t, const Query*> queries_;
};

}  // namespace colonnade
