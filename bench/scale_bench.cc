// Whether rates and memory hold as the data grows tenfold, far past the memory budget.
// Usage: scale_bench [GIGABYTES]

#include "colonnade/database.h"
#include "measure.h"
#include "rows.h"
#include "support/temp_directory.h"

namespace colonnade::bench {
namespace {

constexpr size_t kMemory = size_t{1} << 30;
constexpr size_t kValueBytes = 100;
constexpr std::array kColumns = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};

struct Rates {
  double load;
  double scan;
};

// Rows come in random order. The scan follows the load at once, without a compaction.
Rates Run(uint64_t bytes) {
  const test::TempDirectory directory;
  const auto table = Database::Open(directory.path(), {.memory_bytes = kMemory})
                         ->CreateTable("t", {.families = {{"f", {.max_versions = 1}}}});
  const uint64_t rows = bytes / kValueBytes / kColumns.size();
  const uint64_t cells = rows * kColumns.size();
  const double loading = Seconds([&] {
    const std::unique_ptr<Writer> writer = table->NewWriter();
    std::string value;
    for (uint64_t row = 0, cell = 0; row < rows; ++row) {
      const std::string key = KeyOf(Scrambled(row));
      for (const char* column : kColumns) {
        MakeValue(cell++, kValueBytes, value);
        writer->Write({{key, "f", column, value}});
      }
    }
    writer->Flush();
  });
  const double scanning = Seconds(
      [&] { Require(std::cmp_equal(std::ranges::distance(table->Scan()), cells), "the scan"); });
  const Rates rates{static_cast<double>(cells) / loading, static_cast<double>(cells) / scanning};
  fmt::print("{:.1f} GB: load {:.0f} cells/s, scan {:.0f} cells/s\n",
             static_cast<double>(bytes) / 1e9, rates.load, rates.scan);
  return rates;
}

int Main(uint64_t bytes) {
  std::vector<double> loads;
  std::vector<double> scans;
  for (int round = 0; round < 3; ++round) {
    const Rates small = Run(bytes / 10);
    loads.push_back(small.load);
    scans.push_back(small.scan);
  }
  const Rates large = Run(bytes);
  bool is_met = ReportAtLeast("load, large / small", large.load / Median(loads), 0.6);
  is_met &= ReportAtLeast("scan, large / small", large.scan / Median(scans), 0.6);
  is_met &= ReportAtMost("peak resident / budget", PeakResidentMb() * 1e6 / kMemory, 1.25);
  return is_met ? 0 : 1;
}

}  // namespace
}  // namespace colonnade::bench

int main(int argc, char** argv) {
  return colonnade::bench::Main(static_cast<uint64_t>((argc > 1 ? std::stod(argv[1]) : 5) * 1e9));
}
