// Clients append their numbers to lists. What each has read then shows which others must come
// before it, and a history is serializable just if those dependencies have no cycle.
#include <algorithm>
#include <array>
#include <atomic>
#include <iterator>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <sstream>
#include <thread>

#include "support/database_test.h"
#include "support/seed.h"

namespace colonnade::test {
namespace {

// A version of a list: its row, and the transaction that last appended to it, or 0.
using ListVersion = std::pair<std::string, int>;

struct Committed {
  int id = 0;
  std::set<ListVersion> read = {};
  std::set<ListVersion> replaced = {};
};

bool HasCycle(const std::vector<Committed>& history) {
  std::multimap<ListVersion, int> replacers;
  for (const Committed& one : history) {
    for (const ListVersion& version : one.replaced) replacers.emplace(version, one.id);
  }
  std::map<int, std::set<int>> earlier;
  for (const Committed& one : history) {
    for (const ListVersion& version : one.read) {
      if (version.second != 0) earlier[one.id].insert(version.second);
      for (auto [at, end] = replacers.equal_range(version); at != end; ++at) {
        if (at->second != one.id) earlier[at->second].insert(one.id);
      }
    }
  }
  // Whoever depends on nobody that is left can come next.
  std::set<int> left;
  for (const Committed& one : history) left.insert(one.id);
  const auto is_left = [&left](int id) { return left.contains(id); };
  while (!left.empty()) {
    const auto next = std::ranges::find_if(
        left, [&](int id) { return std::ranges::none_of(earlier[id], is_left); });
    if (next == left.end()) return true;
    left.erase(next);
  }
  return false;
}

std::vector<int> ItemsOf(const std::string& list) {
  std::istringstream text(list);
  return {std::istream_iterator<int>(text), {}};
}

class ListHistories : public DatabaseTest {
 protected:
  // A transaction validates what it has read through itself. With `validates` off, each reads from
  // a plain snapshot of the same moment instead, which leaves it nothing to validate.
  void RunClients(bool validates) {
    for (const char* name : {"even", "odd"})
      db().CreateTable(name, {.families = {{"list", {.max_versions = 1}}}});
    std::vector<std::jthread> threads;
    for (int thread = 0; thread < 3; ++thread)
      threads.emplace_back([=, this] { TakeTurns(thread, validates); });
  }

  static const char* TableOf(const std::string& row) { return row[0] % 2 == 0 ? "even" : "odd"; }

  std::vector<Committed> history_;
  std::atomic<int> conflicts_ = 0;

 private:
  struct Client {
    std::shared_ptr<Transaction> transaction;
    std::shared_ptr<const Snapshot> snapshot;
    Committed record;
  };

  void TakeTurns(int thread, bool validates) {
    std::mt19937_64 random(TestSeed() + thread);
    std::array<Client, 3> clients;
    for (int turn = 0; turn < 400; ++turn) {
      Client& client = clients[random() % clients.size()];
      if (!client.transaction)
        client = {db().Begin(), validates ? nullptr : db().TakeSnapshot(), {++last_id_}};
      if (random() % 4 == 0) {
        Commit(std::exchange(client, {}));
      } else {
        Step(client, std::string(1, static_cast<char>('a' + random() % 16)), random() % 2 == 0);
      }
    }
  }

  void Step(Client& client, const std::string& row, bool appends) {
    const auto has_row = [&row](const ListVersion& version) { return version.first == row; };
    if (std::ranges::any_of(client.record.replaced, has_row)) return;
    const auto table = client.transaction->OpenTable(TableOf(row));
    const auto source = client.snapshot ? db().OpenTable(TableOf(row)) : table;
    const std::string list = source->Get(row, "list", "", {client.snapshot}).value_or("0");
    const ListVersion version(row, ItemsOf(list).back());
    client.record.read.insert(version);
    if (!appends) return;
    client.record.replaced.insert(version);
    table->Write({{row, "list", "", list + " " + std::to_string(client.record.id)}});
  }

  void Commit(const Client& client) {
    const Error error = ErrorOf([&] { client.transaction->Commit(); });
    if (error.code() == Code::kOk) {
      const std::lock_guard lock(mutex_);
      history_.push_back(client.record);
    } else {
      EXPECT_EQ(error.code(), Code::kConflict) << error.what();
      ++conflicts_;
    }
  }

  std::mutex mutex_;
  std::atomic<int> last_id_ = 0;
};
AT_EVERY_LOCATION(ListHistories);

TEST_P(ListHistories, HaveNoCycleAndExactlyTheCommittedAppends) {
  RunClients(/*validates=*/true);
  EXPECT_FALSE(HasCycle(history_));
  std::set<ListVersion> appended;
  for (const Committed& one : history_) {
    for (const auto& [row, before] : one.replaced) appended.emplace(row, one.id);
  }
  std::set<ListVersion> stored;
  for (const char* name : {"even", "odd"}) {
    for (const CellView& cell : db().OpenTable(name)->Scan()) {
      for (const int id : ItemsOf(std::string(cell.value.substr(1)))) stored.emplace(cell.row, id);
    }
  }
  EXPECT_EQ(stored, appended);
  EXPECT_GT(appended.size(), 20);
  EXPECT_GT(conflicts_, 0);
}

TEST_P(ListHistories, HaveACycleWithoutValidation) {
  RunClients(/*validates=*/false);
  EXPECT_TRUE(HasCycle(history_));
}

}  // namespace
}  // namespace colonnade::test
