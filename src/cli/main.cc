#include <fmt/core.h>
#include <sys/resource.h>

#include "cli/commands.h"

// Read by jemalloc, which otherwise gives each large buffer back to the kernel at once. A load then
// spends a tenth of its time having pages zeroed.
extern "C" const char* const malloc_conf = "oversize_threshold:0";

namespace {

// RocksDB keeps its files open, and each connection takes a descriptor.
void RaiseDescriptorLimit() {
  rlimit limit = {};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    RaiseDescriptorLimit();
    return colonnade::cli::ParseArguments({argv + 1, argv + argc})();
  } catch (const std::exception& error) {
    fmt::print(stderr, "colonnade: {}\n", error.what());
    return colonnade::cli::kFailureStatus;
  }
}
