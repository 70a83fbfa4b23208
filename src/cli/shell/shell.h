#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cli/output/result_printer.h"
#include "colonnade/database.h"

namespace colonnade::cli {

inline constexpr int kFailureStatus = 2;

// docs/shell.md describes the flags that set these.
struct ShellOptions {
  std::optional<std::string> execute = {};
  std::optional<std::string> command_file = {};
  std::optional<std::string> start_namespace = {};
  std::optional<Format> format = {};
  hql::Dialect dialect = hql::Dialect::kSql;
  bool raw = false;
  bool batch = false;
  bool test_mode = false;
  bool no_prompt = false;
  bool silent = false;
  bool verbose = false;
  bool profile = false;
  bool nanoseconds = false;

  bool is_batch() const { return batch || test_mode || execute || command_file; }
  bool shows_progress() const { return !silent && !test_mode; }
};

// Returns the exit status.
int RunShell(std::shared_ptr<Database> database, const ShellOptions& options);

}  // namespace colonnade::cli
