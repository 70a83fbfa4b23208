#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/output/output.h"
#include "cli/shell/progress_display.h"
#include "colonnade/copy.h"

namespace colonnade::cli {
namespace {

// Returns null for a server that answers, but not as Colonnade does.
std::shared_ptr<Database> OpenSource(const std::string& location, const Options& options) {
  try {
    return Location{.data = location, .options = options}.OpenExisting();
  } catch (const Error& error) {
    if (error.code() != Code::kProtocolError) throw;
    return nullptr;
  }
}

}  // namespace

int CopyCommand::Run() const {
  Options each = options;
  if (each.memory_bytes != 0) each.memory_bytes = std::max(each.memory_bytes / 2, kMinMemoryBytes);
  const std::shared_ptr<Database> source = OpenSource(from, each);
  const std::shared_ptr<Database> destination = Database::Open(to, each);
  ProgressDisplay display(/*shown=*/true);
  hql::Progress progress;
  const CopyOptions what{path, threads, [&](int64_t cells, int64_t bytes) {
                           display.Update(progress = {cells, bytes});
                         }};
  const std::vector<CopiedTable> tables =
      source ? Copy(source, destination, what)
             : CopyFromHypertable(from.substr(from.find("://") + 3), destination, what);
  display.Hide();
  display.Note("Copied " + display.Summary(progress));
  int status = 0;
  for (const auto& [table_path, theirs, ours, was_there] : tables) {
    const std::string table = VisibleText::Of(table_path).text;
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
