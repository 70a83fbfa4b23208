// Whether disk use levels off, and no write stalls, while the same rows are overwritten flat out.
// Usage: overwrites_bench [SECONDS]

#include <atomic>
#include <numeric>
#include <thread>

#include "colonnade/cell_batch.h"
#include "colonnade/database.h"
#include "measure.h"
#include "rows.h"
#include "support/temp_directory.h"

namespace colonnade::bench {
namespace {

constexpr uint64_t kRows = 500'000;
constexpr size_t kValueBytes = 1000;
constexpr int kRowsPerWrite = 100;
constexpr int kWriters = 4;

// Returns the longest that a durable write has taken.
double Overwrite(Table& table, std::atomic<uint64_t>& written, const std::stop_token& stop) {
  double longest = 0;
  std::string value;
  while (!stop.stop_requested()) {
    CellBatch cells;
    for (uint64_t number = written.fetch_add(kRowsPerWrite); cells.size() < kRowsPerWrite;
         ++number) {
      MakeValue(number, kValueBytes, value);
      cells.push_back({KeyOf(Scrambled(number) % kRows), "f", "", value});
    }
    longest = std::max(longest, Seconds([&] { table.Write(cells); }));
  }
  return longest;
}

int Main(int seconds) {
  const test::TempDirectory directory;
  const auto db = Database::Open(directory.path(), {.memory_bytes = size_t{1} << 30});
  const auto table = db->CreateTable("t", {.families = {{"f", {.max_versions = 1}}}});
  std::atomic<uint64_t> written = 0;
  std::array<double, kWriters> longest = {};
  std::vector<double> disk_mb;
  {
    std::vector<std::jthread> writers;
    for (double& own : longest) {
      writers.emplace_back(
          [&](const std::stop_token& stop) { own = Overwrite(*table, written, stop); });
    }
    while (std::ssize(disk_mb) < seconds) {
      std::this_thread::sleep_for(std::chrono::seconds(1));
      disk_mb.push_back(static_cast<double>(db->Servers().Next()->load->disk_bytes) / 1e6);
    }
  }
  fmt::print("{} rows/s, so each row {} times\n", written / seconds, written / kRows);
  std::array<double, 3> means = {};
  for (size_t third = 0, size = disk_mb.size() / 3; third < means.size(); ++third) {
    const std::span<double> samples = std::span(disk_mb).subspan(third * size, size);
    means[third] = std::reduce(samples.begin(), samples.end()) / static_cast<double>(size);
    fmt::print("disk in third {}: mean {:.0f} MB, most {:.0f} MB\n", third + 1, means[third],
               std::ranges::max(samples));
  }
  bool is_met = ReportAtMost("disk, last third / middle", means[2] / means[1], 1.1);
  is_met &= ReportAtMost("longest write, s", std::ranges::max(longest), 1);
  return is_met ? 0 : 1;
}

}  // namespace
}  // namespace colonnade::bench

int main(int argc, char** argv) {
  return colonnade::bench::Main(argc > 1 ? std::stoi(argv[1]) : 600);
}
