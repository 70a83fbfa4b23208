#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>

namespace colonnade {

// A piece of work that Database::Queries() lists, and Database::KillQuery() can stop, until this
// object is destroyed. Thread-safe.
class TrackedQuery {
 public:
  virtual ~TrackedQuery() = default;

  // Pass this to the calls that do the work.
  virtual std::stop_token stop_token() const = 0;
  // Requests the stop, as KillQuery() does.
  virtual void Kill() = 0;
  // Adds to the progress that is shown. Cheap enough to call for each row.
  virtual void AddRows(int64_t rows) = 0;
};

struct QueryStatus {
  int64_t id = 0;
  std::string text = {};
  std::chrono::nanoseconds age = {};
  int64_t rows = 0;
};

struct ServerLoad {
  std::string version = {};
  std::chrono::nanoseconds uptime = {};
  int64_t queries = 0;
  int64_t snapshots = 0;  // Open ones, those of scans included.
  int64_t memory_budget_bytes = 0;
  int64_t memory_used_bytes = 0;  // By the caches and buffers that the budget bounds.
  int64_t disk_bytes = 0;
  std::string fault = {};  // Why writes fail, such as a full disk. Empty if they do not.
  // What an operator should know although writes work, such as a clock that has gone back.
  std::string warning = {};
};

struct ServerStatus {
  std::string name = {};
  std::string host = {};
  std::optional<ServerLoad> load = {};  // Absent if the server did not answer in time.
};

}  // namespace colonnade
