#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "colonnade/activity.h"
#include "remote/connections.h"

namespace colonnade::thrift {

// The queries of this client that its server lists. While there are any, a thread reports their
// progress several times a second, and so learns which have been killed. Thread-safe.
class RemoteQueries : public std::enable_shared_from_this<RemoteQueries> {
 public:
  static std::shared_ptr<RemoteQueries> New(std::shared_ptr<Connections> server);

  std::unique_ptr<TrackedQuery> Track(const std::string& text);
  // Reports now.
  void Report(const std::stop_token& stop = {});

 private:
  class Query;

  explicit RemoteQueries(std::shared_ptr<Connections> server) : server_(std::move(server)) {}

  void ReportRegularly(const std::stop_token& stop);

  const std::shared_ptr<Connections> server_;
  std::mutex mutex_;
  std::condition_variable_any added_;
  std::map<int64_t, Query*> queries_;  // By handle.
  std::jthread reporter_;
};

}  // namespace colonnade::thrift
