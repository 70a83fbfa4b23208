#include "exec/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace colonnade {
namespace {

spdlog::logger& Logger() {
  // Never destroyed, since a database in a global may log while the process exits.
  static auto* const logger =
      new spdlog::logger("colonnade", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  return *logger;
}

}  // namespace

void LogInfo(std::string_view message) { Logger().info(message); }
void LogWarning(std::string_view message) { Logger().warn(message); }

}  // namespace colonnade
