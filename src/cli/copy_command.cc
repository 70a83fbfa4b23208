#include <fmt/format.h>

#include <filesystem>

#include "cli/commands.h"
#include "cli/shell/progress_display.h"
#include "colonnade/copy.h"
#include "model/text.h"

namespace colonnade::cli {
namespace {

// Returns null for a server that answers, but not as Colonnade does.
std::shared_ptr<Database> OpenSource(const std::string& location, const Options& options) {
  if (location.find("://") == std::string::npos &&
      !std::filesystem::exists(std::filesystem::path(location) / "COLONNADE")) {
    throw Error(Code::kNotADatabase,
                fmt::format("there is no database in {} to copy", Quoted(location)));
  }
  try {
    return Database::Open(location, options);
  } catch (const Error& error) {
    if (error.code() != Code::kProtocolError) throw;
    return nullptr;
  }
}

}  // namespace

int CopyCommand::Run() const {
  const Options each{.memory_bytes =
                         memory_bytes == 0 ? 0 : std::max(memory_bytes / 2, kMinMemoryBytes)};
  const std::shared_ptr<Database> source = OpenSource(from, each);
  const std::shared_ptr<Database> destination = Database::Open(to, each);
  ProgressDisplay display(/*shown=*/true);
  hql::Progress progress;
  const CopyOptions options{path, threads, [&](int64_t cells, int64_t bytes) {
                              display.Update(progress = {cells, bytes});
                            }};
  const std::vector<CopiedTable> tables =
      source ? Copy(source, destination, options)
             : CopyFromHypertable(from.substr(from.find("://") + 3), destination, options);
  display.Hide();
  display.Note("Copied " + display.Summary(progress));
  int status = 0;
  for (const auto& [table, theirs, ours, was_there] : tables) {
    if (theirs == ours) {
      fmt::print("{}: {} cells, and the checksums match\n", table, fmt::group_digits(ours.cells));
      continue;
    }
    status = kFailureStatus;
    fmt::print(stderr,
               "colonnade: {}: the checksums differ, with {} cells in the source and {} in the "
               "destination. {}\n",
               table, theirs.cells, ours.cells,
               was_there ? "That table was there already, and is left as it was"
                         : "Cells were written or expired meanwhile: stop the writers, drop that "
                           "table, and copy again");
  }
  return status;
}

}  // namespace colonnade::cli
