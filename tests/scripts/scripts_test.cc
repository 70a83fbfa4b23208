// Makes a test of each *.test file beneath this folder, at each location. That of load/keys.test on
// a server is "Scripts.load/keys/remote".

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <set>
#include <utility>

#include "scripts/runner.h"

namespace colonnade::test {
namespace {

namespace fs = std::filesystem;

class ScriptTest : public testing::Test {
 public:
  ScriptTest(std::string path, Location location) : path_(std::move(path)), location_(location) {}

 private:
  // A script is rewritten only from its local run, so that the others still check it.
  void TestBody() override {
    const bool rewrites = std::getenv("COLONNADE_TEST_REWRITE") != nullptr &&
                          location_.new_site == LocalLocation().new_site;
    for (const ScriptFailure& failure : RunScript(
             path_, location_, rewrites ? OnMismatch::kReportAndRewrite : OnMismatch::kReport)) {
      ADD_FAILURE_AT(failure.file.c_str(), static_cast<int>(failure.line)) << failure.message;
    }
  }

  const std::string path_;
  const Location location_;
};

// Returns the number of scripts.
size_t RegisterScripts() {
  std::set<fs::path> scripts;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(COLONNADE_SCRIPTS)) {
    if (entry.path().extension() == ".test") scripts.insert(entry.path());
  }
  for (const fs::path& script : scripts) {
    const fs::path name = script.lexically_relative(COLONNADE_SCRIPTS).replace_extension();
    for (const Location& location : EveryLocation()) {
      testing::RegisterTest("Scripts", (name / location.name).c_str(), nullptr, nullptr,
                            script.c_str(), 1,
                            [script, location] { return new ScriptTest(script, location); });
    }
  }
  return scripts.size();
}

const size_t kScriptCount = RegisterScripts();

TEST(ScriptFolder, HoldsScripts) { EXPECT_GT(kScriptCount, 0) << COLONNADE_SCRIPTS; }

}  // namespace
}  // namespace colonnade::test
