#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "colonnade/database.h"

namespace colonnade {

// What STATUS, Thrift's `status` and /health say of a server.
struct Health {
  // The numbers are Hypertable's, and travel over the wire.
  enum class Level : uint8_t { kOk = 0, kWarning = 1, kCritical = 2 };

  // Returns the health of a server with that load, or of one that did not answer.
  static Health Of(const std::optional<ServerLoad>& load) {
    if (!load) return {Level::kCritical, "the storage does not answer"};
    if (load->fault.empty()) {
      return {load->warning.empty() ? Level::kOk : Level::kWarning, load->warning};
    }
    return {Level::kCritical, load->fault + (load->warning.empty() ? "" : "; ") + load->warning};
  }

  Level level = Level::kOk;
  std::string text = {};  // Empty if all is well.
};

// The second base of a Database whose user may be refused Servers(). Anyone may know its health.
class HealthReporter {
 public:
  virtual ~HealthReporter() = default;

  virtual Health CheckHealth() = 0;
};

// Returns the health of the server that has the database open. Storage that fails is critical, and
// only a server that cannot be asked throws.
inline Health HealthOf(Database& database) {
  if (auto* const reporter = dynamic_cast<HealthReporter*>(&database)) {
    return reporter->CheckHealth();
  }
  Stream<ServerStatus> servers = database.Servers();
  try {
    return Health::Of(servers.Next()->load);
  } catch (const Error& error) {
    return {Health::Level::kCritical, error.what()};
  }
}

}  // namespace colonnade
