#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/output/output.h"

// Read by jemalloc, which otherwise gives each large buffer back to the kernel at once. A load then
// spends a tenth of its time having pages zeroed. Without the thread, an idle server would keep the
// pages that it has freed.
extern "C" const char* const malloc_conf = "oversize_threshold:0,background_thread:true";

namespace {

// RocksDB keeps its files open, and each connection takes a descriptor.
void RaiseDescriptorLimit() {
  rlimit limit = {};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// A closed standard stream would give its number to a file of the database, which would then
// receive what is printed. Its stand-in is read-only, so that printing results still fails.
void OccupyClosedStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0)
      open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    OccupyClosedStreams();
    RaiseDescriptorLimit();
    const int status = colonnade::cli::ParseArguments({argv + 1, argv + argc})();
    colonnade::cli::FlushStandardOutput();
    return status;
  } catch (const std::exception& error) {
    colonnade::cli::PrintMessage(fmt::format("colonnade: {}", error.what()));
    return colonnade::cli::kFailureStatus;
  }
}
