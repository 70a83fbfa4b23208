// Writes, scans both ways, dumps and deletes one row that is far larger than the memory budget.
// Usage: wide_row_bench [COLUMNS]

#include <fmt/format.h>

#include <ranges>

#include "colonnade/hql.h"
#include "colonnade/row_cursor.h"
#include "measure.h"
#include "support/temp_directory.h"

namespace colonnade::bench {
namespace {

constexpr size_t kMemoryBytes = size_t{256} << 20;
constexpr int64_t kPageCells = 1000;
constexpr std::string_view kRow = "wide";

std::string Qualifier(int64_t column) { return fmt::format("{:010}", column); }

void Write(Table& table, int64_t columns) {
  constexpr int64_t kStride = 1'000'003;  // A prime, so the columns come scattered and each once.
  const std::unique_ptr<Writer> writer = table.NewWriter();
  for (int64_t step = 0; step < columns; ++step) {
    const int64_t column = step * kStride % columns;
    const std::string value = fmt::format("{:x>100}", std::hash<std::string>()(Qualifier(column)));
    writer->Write({{kRow, "f", Qualifier(column), value}});
  }
  writer->Flush();
}

double SecondsOfPage(Table& table, int64_t after_column) {
  const CellPosition after{"f", Qualifier(after_column)};
  return Seconds([&] {
    const RowPage page = table.ReadPage({std::string(kRow)}, after, {.cells = kPageCells});
    Require(page.cells.size() == kPageCells, "a full page");
  });
}

double LastPageOverFirst(Table& table, int64_t columns) {
  std::vector<double> ratios(101);
  for (double& ratio : ratios) {
    ratio = SecondsOfPage(table, columns - kPageCells - 1) / SecondsOfPage(table, 0);
  }
  return Median(ratios);
}

bool Run(int64_t columns) {
  const test::TempDirectory directory;
  const auto db = Database::Open(directory / "data", {.memory_bytes = kMemoryBytes});
  const auto table = db->CreateTable("t", {.families = {{"f"}}});
  const auto step = [columns](std::string_view name, auto work) {
    const double seconds = Seconds(work);
    fmt::print("{:<34}{:>10.2f} s {:>12.0f} cells/s\n", name, seconds,
               static_cast<double>(columns) / seconds);
  };
  const auto scan = [&](bool reverse) {
    RowCursor cursor(table, {.row = std::string(kRow), .reverse = reverse});
    Require(std::ranges::distance(cursor) == columns, "every column");
  };
  fmt::print("One row of {} columns of 100 bytes, with a budget of {}M\n",
             fmt::group_digits(columns), kMemoryBytes >> 20);
  step("write", [&] { Write(*table, columns); });
  step("scan forwards", [&] { scan(false); });
  step("scan backwards", [&] { scan(true); });
  const double page_ratio = LastPageOverFirst(*table, columns);
  step("dump", [&] {
    const std::string dump = fmt::format("DUMP TABLE t INTO FILE '{}'", directory / "dump.tsv");
    Require(hql::Session(db).Execute(dump).written->cells == columns, "a whole dump");
  });
  step("delete", [&] { table->Write({DeleteRow(kRow)}); });
  Require(table->CountRows() == 0, "no row after the delete");

  const bool is_flat = ReportAtMost("peak resident memory, MB", PeakResidentMb(), 512);
  return ReportAtMost("time of last page / first", page_ratio, 2) && is_flat;
}

}  // namespace
}  // namespace colonnade::bench

int main(int argc, char** argv) {
  return colonnade::bench::Run(argc > 1 ? std::stoll(argv[1]) : 5'000'000) ? 0 : 1;
}
