// For python_bench.py: prints the cells a second of a warm scan of the table t.
// Usage: scan_rate DIRECTORY

#include "colonnade/database.h"
#include "measure.h"

int main(int /*argc*/, char** argv) {
  const auto table = colonnade::Database::Open(argv[1])->OpenTable("t");
  const auto cells = std::ranges::distance(table->Scan());
  const double seconds = colonnade::bench::Seconds([&] {
    colonnade::bench::Require(std::ranges::distance(table->Scan()) == cells, "the scan");
  });
  fmt::print("{}\n", static_cast<double>(cells) / seconds);
}
