#include <fmt/core.h>

#include "cli/commands.h"

namespace colonnade::cli {

int ShellCommand::Run() const {
  std::shared_ptr<Database> database;
  try {
    database = location.Open();
  } catch (const Error& error) {
    if (!options.silent) {
      Output(options.raw).Print(fmt::format("Hypertable CRITICAL - {}\n", error.what()));
    }
    return output_only && error.code() == Code::kUnavailable ? 0 : kFailureStatus;
  }
  return RunShell(std::move(database), options);
}

}  // namespace colonnade::cli
