// Transfers beside SQLite's, what a change stream costs its writers, and how far a follower lags.
#include <sqlite3.h>

#include <atomic>
#include <functional>
#include <map>
#include <random>
#include <thread>

#include "colonnade/hql.h"
#include "measure.h"
#include "support/printed.h"
#include "support/temp_directory.h"

namespace colonnade::bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int kAccounts = 100'000;
constexpr int kThreads = 16;
constexpr int kRounds = 5;

// Returns how often a second the threads together take a step. `prepare` makes each one's step.
template <class Prepare>
double Rate(int threads, Prepare prepare) {
  std::atomic<int64_t> steps = 0;
  const double seconds = Seconds([&] {
    const Clock::time_point end = Clock::now() + 1500ms;
    std::vector<std::jthread> clients(threads);
    for (std::jthread& client : clients) {
      client = std::jthread([&] {
        std::mt19937 random(std::random_device{}());
        for (auto step = prepare(); Clock::now() < end; ++steps)
          step(static_cast<int>(random() % kAccounts), static_cast<int>(random() % kAccounts));
      });
    }
  });
  return static_cast<double>(steps) / seconds;
}

// A connection that syncs its log at each commit, and keeps the statements of a transfer prepared.
class SqliteClient {
 public:
  explicit SqliteClient(const std::string& path) {
    sqlite3* opened = nullptr;
    Require(sqlite3_open(path.c_str(), &opened) == SQLITE_OK, "SQLite's opening");
    db_.reset(opened, sqlite3_close_v2);
    sqlite3_busy_timeout(opened, 120'000);
    Run("PRAGMA journal_mode = WAL");
    Run("PRAGMA synchronous = FULL");
  }

  // Returns the first value of the result, if there is one.
  int64_t Run(const std::string& text, std::initializer_list<int64_t> parameters = {}) {
    std::shared_ptr<sqlite3_stmt>& statement = statements_[text];
    if (!statement) {
      sqlite3_stmt* prepared = nullptr;
      Require(sqlite3_prepare_v2(db_.get(), text.c_str(), -1, &prepared, nullptr) == SQLITE_OK,
              text);
      statement.reset(prepared, sqlite3_finalize);
    }
    for (int place = 0; const int64_t value : parameters)
      sqlite3_bind_int64(statement.get(), ++place, value);
    const int outcome = sqlite3_step(statement.get());
    Require(outcome == SQLITE_ROW || outcome == SQLITE_DONE, text);
    const int64_t first = outcome == SQLITE_ROW ? sqlite3_column_int64(statement.get(), 0) : 0;
    sqlite3_reset(statement.get());
    return first;
  }

  void operator()(int payer, int payee) {
    Run("BEGIN IMMEDIATE");
    for (const auto& [account, amount] : {std::pair(payer, -1), {payee, 1}}) {
      const int64_t balance = Run("SELECT balance FROM accounts WHERE id = ?", {account});
      Run("UPDATE accounts SET balance = ? WHERE id = ?", {balance + amount, account});
    }
    Run("COMMIT");
  }

 private:
  std::shared_ptr<sqlite3> db_;
  std::map<std::string, std::shared_ptr<sqlite3_stmt>> statements_;
};

void Transfer(Database& database, int payer, int payee) {
  database.Transact([&](const std::shared_ptr<Transaction>& transaction) {
    const std::shared_ptr<Table> accounts = transaction->OpenTable("accounts");
    for (const auto& [account, amount] : {std::pair(payer, -1), {payee, 1}}) {
      const std::string row = std::to_string(account);
      const int64_t balance = std::stoll(accounts->Get(row, "balance").value());
      accounts->Write({{row, "balance", "", std::to_string(balance + amount)}});
    }
  });
}

std::shared_ptr<Table> NewAccounts(const std::shared_ptr<Database>& database,
                                   const std::string& name, std::string_view options = {}) {
  test::Printed(
      database,
      fmt::format("CREATE TABLE {} (id INTEGER PRIMARY KEY, balance INTEGER) {}", name, options));
  std::shared_ptr<Table> table = database->OpenTable(name);
  const std::unique_ptr<Writer> writer = table->NewWriter();
  for (int account = 0; account < kAccounts; ++account)
    writer->Write({{std::to_string(account), "balance", "", "0"}});
  writer->Flush();
  return table;
}

bool CompareTransfers(const std::shared_ptr<Database>& database, const std::string& sqlite_path) {
  NewAccounts(database, "accounts");
  SqliteClient sqlite(sqlite_path);
  sqlite.Run("CREATE TABLE accounts (id INTEGER PRIMARY KEY, balance INTEGER)");
  sqlite.Run("BEGIN");
  for (int account = 0; account < kAccounts; ++account)
    sqlite.Run("INSERT INTO accounts VALUES (?, 0)", {account});
  sqlite.Run("COMMIT");

  std::vector<double> rates;
  std::vector<double> ratios;
  for (int round = 0; round < kRounds; ++round) {
    rates.push_back(Rate(kThreads, [&] { return std::bind_front(Transfer, std::ref(*database)); }));
    ratios.push_back(rates.back() / Rate(kThreads, [&] { return SqliteClient(sqlite_path); }));
  }
  Require(
      test::Printed(database, "SELECT SUM(balance), MAX(balance) > 0 FROM accounts") == "0\ttrue\n",
      "the total");
  Require(sqlite.Run("SELECT SUM(balance) FROM accounts") == 0, "SQLite's total");
  fmt::print("{:.0f} transfers/s, over SQLite's {}\n", Median(rates), WithSpread(ratios));
  return ReportAtLeast("Transfers / SQLite", Median(ratios), 3);
}

bool CompareWrites(Table& plain, Table& streamed, int threads) {
  const auto rate_of = [threads](Table& table) {
    return Rate(threads, [&table] {
      return [&table](int account, int balance) {
        table.Write({{std::to_string(account), "balance", "", std::to_string(balance)}});
      };
    });
  };
  std::vector<double> ratios(kRounds);
  for (double& ratio : ratios) ratio = rate_of(streamed) / rate_of(plain);
  fmt::print("Writes from {} thread(s) with a stream, over those without: {}\n", threads,
             WithSpread(ratios));
  return ReportAtLeast("With a stream / without", Median(ratios), 0.6);
}

// The lag runs from the start of a write until the follower has its change.
bool MeasureLag(const std::shared_ptr<Table>& table) {
  constexpr size_t kWrites = 2000;
  std::vector<Clock::time_point> starts(kWrites);
  std::vector<Clock::time_point> arrivals(kWrites);
  std::vector<double> commits;
  {
    const std::jthread follower([&, token = table->ChangeToken()] {
      Stream<Change> changes = FollowChanges(table, {.after = token, .wait = std::nullopt});
      for (size_t number = 0; number < kWrites; ++number) {
        Require(changes.Next()->row == std::to_string(number), "the order of the changes");
        arrivals[number] = Clock::now();
      }
    });
    for (size_t number = 0; number < kWrites; ++number) {
      starts[number] = Clock::now();
      commits.push_back(
          Seconds([&] { table->Write({{std::to_string(number), "balance", "", "0"}}); }));
    }
  }
  std::vector<double> lags(kWrites);
  for (size_t number = 0; number < kWrites; ++number)
    lags[number] = std::chrono::duration<double>(arrivals[number] - starts[number]).count();
  fmt::print("A commit takes {:.0f} us, and its change arrives {:.0f} us after its start\n",
             Median(commits) * 1e6, Median(lags) * 1e6);
  return ReportAtMost("Lag / a commit's time", Median(lags) / Median(commits), 2);
}

int Main() {
  const test::TempDirectory directory;
  const std::shared_ptr<Database> database =
      Database::Open(directory / "data", {.memory_bytes = size_t{1} << 30});
  bool is_met = CompareTransfers(database, directory / "sqlite");
  const std::shared_ptr<Table> plain = NewAccounts(database, "plain");
  const std::shared_ptr<Table> streamed = NewAccounts(database, "streamed", "CHANGE_STREAM 1 DAY");
  is_met &= CompareWrites(*plain, *streamed, 1);
  is_met &= CompareWrites(*plain, *streamed, kThreads);
  is_met &= MeasureLag(streamed);
  return is_met ? 0 : 1;
}

}  // namespace
}  // namespace colonnade::bench

int main() { return colonnade::bench::Main(); }
