#include <gtest/gtest.h>

#include <atomic>
#include <map>
#include <random>
#include <thread>

#include "engine/memory_budget.h"
#include "engine/rocksdb/rocksdb_engine.h"
#include "model/ordered_bytes.h"
#include "support/seed.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

using Entries = std::map<std::string, std::string>;

constexpr Space kSpace{kFirstFreeSpaceId};
constexpr size_t kBulkBytes = 256 << 10;

KeyRange KeysOf(size_t row) { return KeyRange::Prefix(EncodePart(std::to_string(row))); }

Entries Rest(Cursor& cursor) {
  Entries entries;
  for (; cursor.valid(); cursor.Next()) entries.emplace(cursor.key(), cursor.value());
  return entries;
}

Entries Read(const SpaceReader& reader, size_t row, CursorOptions options = {}) {
  return Rest(*reader.NewCursor(kSpace, KeysOf(row), options));
}

class RowCache : public testing::Test {
 protected:
  RowCache() { engine_->CreateSpace(kSpace); }

  void Transact(absl::FunctionRef<void(EngineTransaction&)> body) {
    const std::string_view row = "r";
    engine_->Transact({1, kSpace, {&row, 1}}, Durability::kDeferred, body);
  }

  const TempDirectory directory_;
  const std::unique_ptr<Engine> engine_ =
      OpenRocksDbEngine(directory_.path(), {.memory_bytes = size_t{256} << 20,
                                            .bulk_commit_bytes = kBulkBytes,
                                            .clock = [] { return 0; }});
};

TEST_F(RowCache, KeepsASmallRowFromItsSecondReadOn) {
  const std::string value(10'000, 'v');
  Transact([&](EngineTransaction& txn) {
    txn.Put(kSpace, KeysOf(0).begin, value);
    txn.Put(kSpace, KeysOf(1).begin, value, value);
  });
  const auto growth = [&](size_t row, CursorOptions options = {}) {
    const int64_t before = engine_->Usage().memory_bytes;
    Read(*engine_->TakeSnapshot(), row, options);
    return engine_->Usage().memory_bytes - before;
  };
  EXPECT_EQ(growth(0), 0);
  EXPECT_EQ(growth(0, {.fill_cache = false}), 0);
  EXPECT_GT(growth(0), value.size());
  EXPECT_EQ(growth(1), 0);
  EXPECT_EQ(growth(1), 0);

  const std::unique_ptr<SpaceReader> reader = engine_->TakeSnapshot();
  const auto one = reader->NewCursor(kSpace, KeysOf(0));
  const auto other = reader->NewCursor(kSpace, KeysOf(0));
  EXPECT_EQ(static_cast<const void*>(one->value().data()), other->value().data());
}

TEST_F(RowCache, UpdatesARowForAsLongAsItIsRead) {
  const std::string key = KeysOf(0).begin;
  const std::string value(10'000, 'v');
  Transact([&](EngineTransaction& txn) { txn.Put(kSpace, key + "b", value); });
  const int64_t without_row = engine_->Usage().memory_bytes;
  for (int read = 0; read < 2; ++read) Read(*engine_->TakeSnapshot(), 0);

  for (size_t round = 1; round <= 20; ++round) {
    const std::string tail(100 * round, 't');
    const int64_t before = engine_->Usage().memory_bytes;
    Transact([&](EngineTransaction& txn) {
      txn.Put(kSpace, key + "c", "replaced");
      txn.Put(kSpace, key + "a", "erased");
      txn.Put(kSpace, key + "c", "head", tail);
      txn.Erase(kSpace, key + "a");
    });
    EXPECT_GT(engine_->Usage().memory_bytes, before);
    EXPECT_EQ(Read(*engine_->TakeSnapshot(), 0),
              (Entries{{key + "b", value}, {key + "c", "head" + tail}}));
  }
  for (int unread = 0; unread < 20; ++unread) {
    Transact([&](EngineTransaction& txn) { txn.Erase(kSpace, key + "c"); });
  }
  EXPECT_EQ(engine_->Usage().memory_bytes, without_row);
}

TEST_F(RowCache, ShowsEachSnapshotItsOwnRowsWhateverChangesThem) {
  constexpr size_t kRows = 4;
  std::mt19937_64 random(TestSeed());
  const auto any_key = [&] {
    return KeysOf(random() % kRows).begin + std::to_string(random() % 5);
  };
  struct State {
    Entries entries;
    std::unique_ptr<SpaceReader> reader;
  };
  Entries model;
  std::vector<State> states;
  for (int round = 0; round < 500; ++round) {
    // With no snapshot open, an ingestion may take no sequence number.
    if (random() % 4 == 0) states.clear();
    const std::string key = any_key();
    const std::string value = std::to_string(round);
    const std::string filler(kBulkBytes, 'f');
    switch (const uint64_t kind = random() % 12) {
      case 0:
        Transact([&](EngineTransaction& txn) { txn.EraseRange(kSpace, {}); });
        model.clear();
        break;
      case 1:
        Transact([&](EngineTransaction& txn) { txn.EraseRange(kSpace, {key, ""}); });
        model.erase(model.lower_bound(key), model.end());
        break;
      case 2:
        Transact([&](EngineTransaction& txn) { txn.Erase(kSpace, key); });
        model.erase(key);
        break;
      default:
        Transact([&](EngineTransaction& txn) {
          if (kind == 3) txn.Put(kSpace, KeysOf(kRows).begin, filler);
          for (int more = 0; kind == 4 && more < 2000; ++more) txn.Erase(kSpace, key);
          for (uint64_t others = random() % 4; others > 0; --others) {
            const std::string other = any_key();
            txn.Put(kSpace, other, model[other] = std::string(random() % 9000, 'o'));
          }
          txn.Put(kSpace, key, value);
        });
        model[key] = value;
    }
    states.push_back({model, engine_->TakeSnapshot()});
    for (int read = 0; read < 20; ++read) {
      const State& state = states[random() % states.size()];
      const KeyRange row = KeysOf(random() % kRows);
      const auto expected_from = [&](const std::string& boundary) {
        const auto within = std::clamp(boundary, row.begin, row.end);
        return Entries(state.entries.lower_bound(within), state.entries.lower_bound(row.end));
      };
      const std::unique_ptr<Cursor> cursor = state.reader->NewCursor(kSpace, row);
      if (random() % 3 != 0) {
        ASSERT_EQ(Rest(*cursor), expected_from(row.begin));
      }
      const std::string boundary = any_key();
      cursor->Seek(boundary);
      ASSERT_EQ(Rest(*cursor), expected_from(boundary));
    }
  }
}

TEST(RowCacheAndBlocks, ShareTheBudgetOfTheCache) {
  constexpr size_t kRows = 4000;
  const MemoryBudget budget{kMinMemoryBytes};
  const std::string value(3 * budget.cache() / kRows, 'v');
  const TempDirectory directory;
  const auto engine = OpenRocksDbEngine(directory.path(),
                                        {.memory_bytes = budget.total, .clock = [] { return 0; }});
  engine->CreateSpace(kSpace);
  engine->Transact({1, kSpace, {}}, Durability::kDeferred, [&](EngineTransaction& txn) {
    for (size_t row = 0; row < kRows; ++row) txn.Put(kSpace, KeysOf(row).begin, "", value);
  });
  const std::unique_ptr<SpaceReader> reader = engine->TakeSnapshot();
  for (size_t row = 0; row < kRows; ++row) {
    for (int read = 0; read < 2; ++read) ASSERT_EQ(Read(*reader, row).size(), 1);
  }
  EXPECT_LE(engine->Usage().memory_bytes, budget.cache());
  EXPECT_GT(engine->Usage().memory_bytes, budget.cache() / 10 * 9);
}

TEST_F(RowCache, AgreesWithTheStoreWhileOthersWrite) {
  constexpr int kThreads = 2;
  std::atomic<int> writers = kThreads;
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&, thread] {
      const std::string key = KeysOf(0).begin + std::to_string(thread);
      for (int count = 0; count < 3000; ++count) {
        const std::string_view claimed = key;
        engine_->Transact(
            {1, kSpace, {&claimed, 1}}, Durability::kDeferred,
            [&](EngineTransaction& txn) { txn.Put(kSpace, key, std::to_string(count)); });
        EXPECT_EQ(Read(*engine_->TakeSnapshot(), 0)[key], std::to_string(count));
      }
      --writers;
    });
    threads.emplace_back([&] {
      while (writers > 0) {
        const std::unique_ptr<SpaceReader> reader = engine_->TakeSnapshot();
        ASSERT_EQ(Read(*reader, 0), Read(*reader, 0, {.fill_cache = false}));
      }
    });
  }
}

}  // namespace
}  // namespace colonnade::test
