#include <fmt/core.h>

#include "cli/commands.h"
#include "hypertable/errors.h"

namespace colonnade::cli {
namespace {

void ReportFailureToOpen(const Error& error, const ShellOptions& options) {
  if (options.dialect == hql::Dialect::kHypertable) {
    Output(options.raw).Print(hypertable::ShellLineOfFailedStart(error) + "\n");
  } else {
    PrintMessage(fmt::format("colonnade: {}", error.what()));
  }
}

}  // namespace

int ShellCommand::Run() const {
  std::shared_ptr<Database> database;
  try {
    database = location.Open();
  } catch (const Error& error) {
    if (!options.silent) ReportFailureToOpen(error, options);
    return output_only && error.code() == Code::kUnavailable ? 0 : kFailureStatus;
  }
  return RunShell(std::move(database), options);
}

}  // namespace colonnade::cli
