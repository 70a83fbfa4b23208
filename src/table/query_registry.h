#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "colonnade/activity.h"

namespace colonnade {

// The queries that run in this process. Its calls are those of Database. Thread-safe.
class QueryRegistry : public std::enable_shared_from_this<QueryRegistry> {
 public:
  std::unique_ptr<TrackedQuery> Track(std::string text);
  std::vector<QueryStatus> List() const;
  void Kill(int64_t id) const;

 private:
  class Query;

  mutable std::mutex mutex_;
  int64_t last_id_ = 0;
  std::map<int64_t, const Query*> queries_;
};

}  // namespace colonnade
