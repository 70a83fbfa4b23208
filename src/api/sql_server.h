#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "colonnade/condition.h"
#include "colonnade/rows.h"

namespace colonnade {

// A query or a change in SQL, with all that it depends on.
struct SqlCall {
  std::string_view statement = {};
  std::span<const Literal> parameters = {};
  std::string current_namespace = "/";
  // If it is given, and is not the name of a typed table, the statement is declined unread.
  std::optional<std::string> only_for_table = {};
  // Ends the statement, and its result's rows, with kCancelled.
  std::stop_token stop = {};
};

// A query has `rows`, and a change has `changed_rows`.
struct SqlResult {
  std::optional<Rows> rows = {};
  std::optional<int64_t> changed_rows = {};
};

// Runs statements where the data is, so that each takes one round trip. Thread-safe.
class SqlServer {
 public:
  virtual ~SqlServer() = default;

  // Returns nullopt if the statement was declined.
  virtual std::optional<SqlResult> Run(const SqlCall& call) = 0;
};

}  // namespace colonnade
