#include "colonnade/database.h"

namespace colonnade {

Health Health::Of(const std::optional<ServerLoad>& load) {
  if (!load) return {Level::kCritical, "the storage does not answer"};
  if (load->fault.empty()) {
    return {load->warning.empty() ? Level::kOk : Level::kWarning, load->warning};
  }
  return {Level::kCritical, load->fault + (load->warning.empty() ? "" : "; ") + load->warning};
}

Health Database::CheckHealth() {
  Stream<ServerStatus> servers = Servers();
  try {
    return Health::Of(servers.Next()->load);
  } catch (const Error& error) {
    return {Health::Level::kCritical, error.what()};
  }
}

}  // namespace colonnade
