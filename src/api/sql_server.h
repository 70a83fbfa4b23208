#pragma once

#include <map>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include "colonnade/hql.h"

namespace colonnade {

// A query or a change in SQL, with all that it depends on.
struct SqlCall {
  std::string_view statement = {};
  std::span<const Literal> parameters = {};
  std::string current_namespace = "/";
  // What the statement's local times mean where the caller is. Any others are read here.
  std::map<std::string, Timestamp> local_times = {};
  // Ends the statement, and its result's rows, with kCancelled.
  std::stop_token stop = {};
};

// Runs statements where the data is, so that each takes one round trip. Thread-safe.
class SqlServer {
 public:
  virtual ~SqlServer() = default;

  // Does what sql::Run() does.
  virtual std::optional<hql::Result> Run(const SqlCall& call) = 0;
};

}  // namespace colonnade
