#include "faults/workload.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <thread>

#include "model/ignoring.h"
#include "support/cells.h"
#include "support/replay.h"

namespace colonnade::test {
namespace {

using Cells = std::map<std::string, std::string>;  // "row family:qualifier" to value.

Cells Read(Table& table, const std::string& prefix) {
  Cells cells;
  for (const CellView& cell :
       table.Scan({.row_intervals = {RowInterval::Prefix(prefix)}, .versions = 1})) {
    cells[fmt::format("{} {}:{}", cell.row, cell.family, cell.qualifier)] = cell.value;
  }
  return cells;
}

int64_t StepIn(Table& table, std::string_view row) {
  return std::stoll(table.Get(row, "near", "step").value_or("0"));
}

void Require(bool holds, const std::string& complaint) {
  if (!holds) throw std::runtime_error(complaint);
}

class Job {
 public:
  virtual ~Job() = default;

  virtual void Take(Database& database, int64_t step) const = 0;
  // Returns the last step that is there, having checked all that follows from it.
  virtual int64_t Find(Database& database) const = 0;
};

// Each step rewrites one of a few rows, across access groups, and counts that in the row. Some
// delete the row first.
class SmallRows final : public Job {
 public:
  explicit SmallRows(std::string prefix) : prefix_(std::move(prefix)) {}

  void Take(Database& database, int64_t step) const override {
    const std::string row = RowOf(step);
    const std::string text = std::to_string(step);
    const std::string tag = TagOf(step);
    const std::vector<CellView> cells = {DeleteRow(row),
                                         {row, "near", "step", text},
                                         {row, "far", "", text},
                                         {row, "tag", "", tag},
                                         {row, "count", "", "1"}};
    database.OpenTable("rows")->Write(std::span(cells).subspan(Deletes(step) ? 0 : 1));
  }

  int64_t Find(Database& database) const override {
    const std::shared_ptr<Table> table = database.OpenTable("rows");
    int64_t last = 0;
    for (int64_t slot = 0; slot < kRows; ++slot) last = std::max(last, StepIn(*table, RowOf(slot)));
    Cells expected;
    for (int64_t step = last; step > std::max<int64_t>(last - kRows, 0); --step) {
      int64_t count = 1;
      for (int64_t at = step; at > kRows && !Deletes(at); at -= kRows) ++count;
      const std::string row = RowOf(step);
      expected[row + " near:step"] = expected[row + " far:"] = std::to_string(step);
      expected[row + " tag:"] = TagOf(step);
      expected[row + " count:"] = std::to_string(count);
    }
    Require(Read(*table, prefix_) == expected,
            fmt::format("TORN: the rows {} are not those of step {}", prefix_, last));
    return last;
  }

 private:
  static constexpr int64_t kRows = 64;

  std::string RowOf(int64_t step) const { return prefix_ + std::to_string(step % kRows); }
  static std::string TagOf(int64_t step) { return std::to_string(step % 7); }
  static bool Deletes(int64_t step) { return step % 5 == 0; }

  const std::string prefix_;
};

// Each step rewrites many rows through a Writer, as ingested files, and then notes its number
// through the log.
class LargeFlushes final : public Job {
 public:
  void Take(Database& database, int64_t step) const override {
    const std::shared_ptr<Table> table = database.OpenTable("bulk");
    const std::unique_ptr<Writer> writer =
        table->NewWriter({.sync_automatic_flushes = step % 2 == 0});
    const std::string text = std::to_string(step);
    const std::string body = BodyOf(step);
    for (int number = 0; number < kRows; ++number) {
      const std::string row = fmt::format("r{}", number);
      writer->Write({{row, "near", "step", text}, {row, "far", "", body}, {row, "tag", "", text}});
    }
    writer->Flush();
    table->Write({{"done", "near", "step", text}});
  }

  // Rows are atomic, and the flush is not, so each may be at the next step.
  int64_t Find(Database& database) const override {
    const std::shared_ptr<Table> table = database.OpenTable("bulk");
    const int64_t done = StepIn(*table, "done");
    Cells cells = Read(*table, "r");
    for (int number = 0; number < kRows; ++number) {
      const std::string row = fmt::format("r{}", number);
      const std::string text = cells[row + " near:step"];
      const int64_t step = text.empty() ? 0 : std::stoll(text);
      Require(step == done || step == done + 1,
              fmt::format("LOST: {} is at step {}, and its flush at {}", row, step, done));
      Require(
          cells[row + " tag:"] == text && cells[row + " far:"] == (step == 0 ? "" : BodyOf(step)),
          fmt::format("TORN: {} at step {}", row, step));
    }
    return done;
  }

 private:
  static constexpr int kRows = 300;

  // Some steps outgrow the writer's share of memory.
  static std::string BodyOf(int64_t step) {
    return std::to_string(step).append(step % 3 == 0 ? 8000 : 200, '.');
  }
};

// Odd steps fill a row, and even ones delete more of it than one commit erases.
class LargeDeletes final : public Job {
 public:
  void Take(Database& database, int64_t step) const override {
    const std::string text = std::to_string(step);
    std::vector<std::string> qualifiers(ColumnsAt(step));
    std::vector<CellView> cells = {DeleteRow("wide"), {"wide", "near", "step", text}};
    for (std::string& qualifier : qualifiers) {
      qualifier = std::to_string(cells.size());
      cells.push_back({"wide", "far", qualifier, text});
    }
    database.OpenTable("wide")->Write(cells);
  }

  int64_t Find(Database& database) const override {
    const std::shared_ptr<Table> table = database.OpenTable("wide");
    const int64_t step = StepIn(*table, "wide");
    size_t columns = 0;
    for (const CellView& cell : table->Scan({.columns = {{"far"}}})) {
      Require(cell.value == std::to_string(step), "TORN: a deleted column of the wide row is back");
      ++columns;
    }
    Require(columns == ColumnsAt(step), fmt::format("TORN: the wide row has {} columns", columns));
    return step;
  }

 private:
  static size_t ColumnsAt(int64_t step) { return step % 2 == 1 ? 5000 : 0; }
};

// Each step changes the table of the small rows, and then renames a table of its own to its number.
class SchemaChanges final : public Job {
 public:
  void Take(Database& database, int64_t step) const override {
    const std::shared_ptr<Table> table = database.OpenTable("rows");
    Schema schema = table->GetSchema();
    switch (step % kCycle) {
      case 0:
        IgnoringIf(true, Code::kIndexNotFound, [&] { table->DropIndex("extra"); });
        break;
      case 1:
        IgnoringIf(true, Code::kNameInUse, [&] { table->CreateIndex({"extra", {{{"far"}}}}); });
        break;
      case 2:  // The group is rewritten, and an index built or dropped.
        schema.FindGroup("away")->options.block_size = BlockSizeAt(step);
        schema.FindFamily("far")->value_index = BlockSizeAt(step) == 4096;
        table->Alter(schema);
        break;
      default:
        database.OpenTable(step % 3 == 0 ? "bulk" : step % 3 == 1 ? "wide" : "rows")->Compact();
    }
    database.RenameTable(fmt::format("steps/{}", step - 1), fmt::format("steps/{}", step));
  }

  int64_t Find(Database& database) const override {
    const std::vector<NamespaceEntry> names = database.List("steps");
    Require(names.size() == 1, "TORN: a renamed table has no name, or two");
    const int64_t step = std::stoll(names[0].name);
    const std::shared_ptr<Table> table = database.OpenTable("rows");
    const bool has_extra = table->Indexes().size() == 2;
    Require(step % kCycle == 0 || step % kCycle == 3 || has_extra, "LOST: a new index");
    Require(step % kCycle < 2 ||
                table->GetSchema().FindGroup("away")->options.block_size == BlockSizeAt(step),
            "LOST: a change of schema");
    return step;
  }

 private:
  static constexpr int64_t kCycle = 4;

  static int32_t BlockSizeAt(int64_t step) { return step / kCycle % 2 == 0 ? 4096 : 8192; }
};

// Each step moves money between two typed rows, and notes its number in another table, all in one
// transaction.
class Transfers final : public Job {
 public:
  explicit Transfers(std::string name) : name_(std::move(name)) {}

  void Take(Database& database, int64_t step) const override {
    database.Transact([&](const std::shared_ptr<Transaction>& transaction) {
      const std::shared_ptr<Table> accounts = transaction->OpenTable("accounts");
      for (const auto& [account, amount] : ChangesAt(step)) {
        const std::string row = std::to_string(account);
        accounts->Write(
            {{row, "balance", "", std::to_string(BalanceIn(*accounts, account) + amount)}});
      }
      transaction->OpenTable("transfers")->Write({{name_, "near", "step", std::to_string(step)}});
    });
  }

  // Each balance must be exact, so their total is still 0.
  int64_t Find(Database& database) const override {
    const std::shared_ptr<Table> transfers = database.OpenTable("transfers");
    std::array<int64_t, kAccounts> expected = {};
    for (const CellView& last : transfers->Scan()) {
      for (int64_t step = std::stoll(std::string(last.value)); step > 0; --step) {
        for (const auto& [account, amount] : ChangesAt(step)) expected.at(account) += amount;
      }
    }
    const std::shared_ptr<Table> accounts = database.OpenTable("accounts");
    for (int64_t account = 0; account < kAccounts; ++account) {
      Require(BalanceIn(*accounts, account) == expected.at(account),
              fmt::format("TORN: the balance of account {} is not that of the transfers", account));
    }
    return StepIn(*transfers, name_);
  }

 private:
  static constexpr int64_t kAccounts = 11;

  static std::array<std::pair<int64_t, int64_t>, 2> ChangesAt(int64_t step) {
    return {{{step % kAccounts, -step}, {step * step % kAccounts, step}}};
  }
  static int64_t BalanceIn(Table& accounts, int64_t account) {
    return std::stoll(accounts.Get(std::to_string(account), "balance").value_or("0"));
  }

  const std::string name_;
};

const Job& JobOf(size_t writer) {
  static const SmallRows first("a");
  static const SmallRows second("b");
  static const LargeFlushes flushes;
  static const LargeDeletes deletes;
  static const SchemaChanges changes;
  static const Transfers teller("teller");
  static const Transfers clerk("clerk");
  static const std::array<const Job*, kWriters> jobs = {&first,   &second, &flushes, &deletes,
                                                        &changes, &teller, &clerk};
  return *jobs.at(writer);
}

constexpr std::array kTables = {"rows", "bulk", "wide", "transfers", "accounts"};

Schema SchemaOf(std::string_view table) {
  if (table == "accounts") {
    return {.families = {{.name = "id", .type = {TypeKind::kInteger}, .key_position = 1},
                         {.name = "balance", .type = {TypeKind::kInteger}}}};
  }
  return {.families = {{"near", {.max_versions = 1}},
                       {"far", {.max_versions = 2}, "away"},
                       {"tag", {.max_versions = 1}, "", /*value_index=*/true},
                       {"count", {.counter = true}}},
          .groups = {{"away"}}};
}

}  // namespace

Steps Acknowledged::certain() const {
  Steps steps;
  std::ranges::copy(*this, steps.begin());
  return steps;
}

Steps Acknowledged::possible() const {
  Steps steps = certain();
  for (int64_t& step : steps) ++step;
  return steps;
}

Options WorkloadOptions() {
  return {.memory_bytes = kMinMemoryBytes,
          .bulk_commit_bytes = 64 << 10,
          .sweep_interval = std::chrono::milliseconds(20)};
}

void CreateWorkloadTables(Database& database, bool with_streams) {
  for (const std::string_view name : kTables) {
    Schema schema = SchemaOf(name);
    schema.change_stream_seconds = with_streams ? 24 * 60 * 60 : 0;
    if (!database.TableExists(name)) database.CreateTable(name, schema);
    const std::shared_ptr<Table> table = database.OpenTable(name);
    if (!table->Indexes().empty()) continue;
    table->CreateIndex(
        name == "accounts"
            ? IndexDefinition{"by_balance", {{{"balance"}}}}
            : IndexDefinition{"by_tag", {{{"tag"}}}, {{Term::Value("near", "step")}}});
  }
  if (!database.NamespaceExists("steps")) database.CreateNamespace("steps");
  if (database.List("steps").empty()) database.CreateTable("steps/0", SchemaOf("steps"));
}

void RunWorkload(Database& database, Acknowledged& acknowledged, const std::stop_token& stop) {
  std::vector<std::jthread> threads;
  for (size_t writer = 0; writer < kWriters; ++writer) {
    threads.emplace_back([&, writer] {
      for (; !stop.stop_requested(); ++acknowledged[writer]) {
        JobOf(writer).Take(database, acknowledged[writer] + 1);
      }
    });
  }
}

Steps CheckWorkload(Database& database, const Steps& least, const Steps& most) {
  Steps found;
  for (size_t writer = 0; writer < kWriters; ++writer) {
    found[writer] = JobOf(writer).Find(database);
    Require(least[writer] <= found[writer] && found[writer] <= most[writer],
            fmt::format("LOST: writer {} is at step {}, and should be at {} to {}", writer,
                        found[writer], least[writer], most[writer]));
  }
  for (const char* name : kTables) {
    const IndexReport report = database.OpenTable(name)->VerifyIndexes();
    Require(report.fault_count == 0,
            fmt::format("INDEX: {} wrong entries in {}", report.fault_count, name));
  }
  return found;
}

void CheckStreams(Database& database, Database& empty) {
  for (const char* name : kTables) {
    const std::shared_ptr<Table> table = database.OpenTable(name);
    const std::shared_ptr<Table> copy = empty.CreateTable(name, SchemaOf(name));
    for (const Change& change : FollowChanges(table, {.with_schemas = true})) {
      // A record that is missing shows here, even if its row has been overwritten since.
      const auto was_there = [&copy](const Cell& cell) {
        return copy->Get(cell.row, cell.family, cell.qualifier) == cell.value;
      };
      Require(std::ranges::all_of(change.before, was_there),
              fmt::format("STREAM: {} has a gap in the row {}", name, change.row));
      Replay(change, *copy);
    }
    Require(Show(Collect(copy->Scan())) == Show(Collect(table->Scan())),
            fmt::format("STREAM: the copy of {} differs", name));
  }
}

}  // namespace colonnade::test
