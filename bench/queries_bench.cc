// Row queries on a warm table, as ratios to each other, with SQLite's times beside them; and a sort
// of ten times the memory budget.
// Usage: queries_bench [ROWS]

#include <fmt/format.h>

#include "colonnade/hql.h"
#include "measure.h"
#include "support/sqlite.h"
#include "support/temp_directory.h"

namespace colonnade::bench {
namespace {

std::string Scrambled(int64_t number) {
  return fmt::format("{:016x}", std::hash<std::string>()(std::to_string(number)));
}

// It runs first, since the peak of a process's memory never falls.
bool SortBeyondMemory() {
  constexpr size_t kBudget = size_t{64} << 20;
  constexpr double kOverheadMb = 64;
  constexpr int64_t kKeyBytes = 512;
  constexpr int64_t kRows = 10 * kBudget / kKeyBytes;
  const test::TempDirectory directory;
  const auto table = Database::Open(directory.path(), {.memory_bytes = kBudget})
                         ->CreateTable("t", {.families = {{"f"}}});
  const std::unique_ptr<Writer> writer = table->NewWriter();
  for (int64_t row = 0; row < kRows; ++row) {
    writer->Write(
        {{fmt::format("{:08}", row), "f", "", fmt::format("{:x<{}}", Scrambled(row), kKeyBytes)}});
  }
  writer->Flush();

  const double seconds = Seconds([&] {
    int64_t count = 0;
    std::string last;
    for (const ResultLine& line :
         table->SelectLines({.fields = {Term::Value("f")}, .order_by = {{Term::Value("f")}}})) {
      Require(last <= line.fields[0], "sorted values");
      last = *line.fields[0];
      ++count;
    }
    Require(count == kRows, "every row");
  });
  fmt::print("Sorted {}M of values with a budget of {}M in {:.1f} s\n", kRows * kKeyBytes >> 20,
             kBudget >> 20, seconds);
  return ReportAtMost("peak resident memory, MB", PeakResidentMb(),
                      static_cast<double>(kBudget) / 1e6 + kOverheadMb);
}

// One table in both databases. Ten rows are rare, every row is common, and half are even.
class Contest {
 public:
  explicit Contest(int64_t rows) {
    for (const char* statement :
         {"CREATE TABLE t (rare, common, even, name) MAX_VERSIONS 1", "CREATE INDEX a ON t (rare)",
          "CREATE INDEX b ON t (common)", "CREATE INDEX c ON t (even)",
          "CREATE INDEX d ON t () ORDER BY name"}) {
      session_.Execute(statement);
    }
    sqlite_.Run(
        "PRAGMA cache_size = -1000000; CREATE TABLE t (row PRIMARY KEY, rare, common, even, name) "
        "WITHOUT ROWID; BEGIN");
    const std::shared_ptr<Table> table = db_->OpenTable("t");
    const std::unique_ptr<Writer> writer = table->NewWriter();
    for (int64_t number = 0; number < rows; ++number) {
      const std::string row = fmt::format("{:08}", number);
      const std::string name = Scrambled(number);
      const char* const rare = number % (rows / 10) == rows / 20 ? "y" : "n";
      const char* const even = number % 2 == 0 ? "y" : "n";
      writer->Write({{row, "rare", "", rare},
                     {row, "common", "", "y"},
                     {row, "even", "", even},
                     {row, "name", "", name}});
      sqlite_.Run(
          fmt::format("INSERT INTO t VALUES ('{}', '{}', 'y', '{}', '{}')", row, rare, even, name));
    }
    writer->Flush();
    table->Compact();
    sqlite_.Run(
        "COMMIT; CREATE INDEX a ON t (rare); CREATE INDEX b ON t (common); CREATE INDEX c ON t "
        "(even); CREATE INDEX d ON t (name); ANALYZE");
  }

  // Prints the times of what follows "SELECT * FROM t" in each, and returns ours.
  double Time(std::string_view name, const std::string& hql, const std::string& sql) {
    const auto median = [](auto work) {
      std::vector<double> times;
      double total = 0;
      while (times.size() < 3 || (times.size() < 1001 && total < 1)) {
        total += times.emplace_back(Seconds(work));
      }
      return Median(times);
    };
    const std::vector<std::string> expected = sqlite_.Run("SELECT row FROM t " + sql);
    Require(expected.size() == 10 && Rows(hql) == expected, name);
    const double ours = median([&] { Rows(hql); });
    fmt::print("{:<34}{:>9.0f} µs   SQLite {:>9.0f} µs\n", name, ours * 1e6,
               median([&] { sqlite_.Run("SELECT * FROM t " + sql); }) * 1e6);
    return ours;
  }

  std::string TokenAfter(int64_t rows) {
    Rows(fmt::format("ORDER BY name LIMIT {}", rows));
    return summary_->next_page.value();
  }

  std::string NameAt(int64_t place) {
    return sqlite_.Run(
        fmt::format("SELECT name FROM t ORDER BY name LIMIT 1 OFFSET {}", place - 1))[0];
  }

 private:
  std::vector<std::string> Rows(const std::string& rest) {
    hql::Result result = session_.Execute("SELECT ROWS * FROM t " + rest);
    summary_ = result.summary;
    std::vector<std::string> rows;
    for (const CellView& cell : *result.cells) {
      if (rows.empty() || rows.back() != cell.row) rows.emplace_back(cell.row);
    }
    return rows;
  }

  const test::TempDirectory directory_;
  const std::shared_ptr<Database> db_ =
      Database::Open(directory_ / "data", {.memory_bytes = size_t{1} << 30});
  hql::Session session_{db_};
  test::Sqlite sqlite_{directory_ / "sqlite"};
  std::shared_ptr<const QuerySummary> summary_;
};

bool Run(int64_t rows) {
  bool met = SortBeyondMemory();
  Contest contest(rows);
  fmt::print("{} rows, warm; medians of queries that return 10\n", fmt::group_digits(rows));
  const auto time = [&](std::string_view name, const std::string& where,
                        const std::string& limit = "") {
    return contest.Time(name, where + limit, where + " ORDER BY row" + limit);
  };
  const double rare = time("rare", "WHERE rare = 'y'");
  const double both = time("common AND rare", "WHERE common = 'y' AND rare = 'y'");
  const double either =
      time("first of common OR even", "WHERE common = 'y' OR even = 'y'", " LIMIT 10");
  const std::string page = "ORDER BY name LIMIT 10";
  const double first = contest.Time("page 1", page, page);
  const double far =
      contest.Time("page 1,000", fmt::format("{} AFTER '{}'", page, contest.TokenAfter(9990)),
                   fmt::format("WHERE name > '{}' {}", contest.NameAt(9990), page));
  met &= ReportAtMost("AND / rare alone", both / rare, 3);
  met &= ReportAtMost("OR / rare alone", either / rare, 5);
  return ReportAtMost("page 1,000 / page 1", far / first, 2) && met;
}

}  // namespace
}  // namespace colonnade::bench

int main(int argc, char** argv) {
  return colonnade::bench::Run(argc > 1 ? std::stoll(argv[1]) : 1'000'000) ? 0 : 1;
}
