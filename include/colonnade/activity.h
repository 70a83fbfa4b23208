#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>

#pragma GCC visibility push(default)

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

// A query that is running.
struct QueryStatus {
  int64_t id = 0;
  std::string text = {};
  std::chrono::nanoseconds age = {};
  int64_t rows = 0;
  // The identity of the server's client that started it. Empty unless the server has grants.
  std::string owner = {};
};

// What one server is doing, and what it holds.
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

// One of the servers that have a database open.
struct ServerStatus {
  std::string name = {};
  std::string host = {};
  std::optional<ServerLoad> load = {};  // Absent if the server did not answer in time.
};

// Whether a server can do its work.
struct Health {
  // The numbers are sent, and never change.
  enum class Level : uint8_t {
    kOk = 0,
    kWarning = 1,   // Writes work, but something needs attention.
    kCritical = 2,  // Writes fail.
  };

  // Returns the health of a server with that load, or of one that did not answer.
  static Health Of(const std::optional<ServerLoad>& load);

  Level level = Level::kOk;
  std::string text = {};  // Empty if all is well.
};

}  // namespace colonnade

#pragma GCC visibility pop
