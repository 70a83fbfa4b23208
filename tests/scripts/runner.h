#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "support/test_database.h"

namespace colonnade::test {

// A record that did not do what its script expects, or a line that is malformed.
struct ScriptFailure {
  std::string file;
  size_t line = 0;  // Counting from 1.
  std::string message;
};

// What becomes of an expectation that is not met.
enum class OnMismatch : uint8_t {
  kReport,
  kReportAndRewrite,  // The script's file is changed to expect what happened.
};

// Runs the script at `path` on a new database, with an empty directory for its files, and returns
// its failures. A malformed script has one, and is not run. It sets the process's time zone.
std::vector<ScriptFailure> RunScript(const std::string& path, const Location& location,
                                     OnMismatch on_mismatch = OnMismatch::kReport);

}  // namespace colonnade::test
