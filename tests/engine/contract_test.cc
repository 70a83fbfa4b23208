#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <thread>

#include "engine/mongodb/mongodb_engine.h"
#include "engine/rocksdb/rocksdb_engine.h"
#include "model/ordered_bytes.h"
#include "support/cells.h"
#include "support/cluster.h"
#include "support/errors.h"
#include "support/seed.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

constexpr Space kFirst{kFirstFreeSpaceId};
constexpr Space kSecond{kFirstFreeSpaceId + 1};

class Engines : public testing::TestWithParam<std::string> {
 protected:
  Engines() {
    Open();
    for (const Space& space : {kFirst, kSecond}) engine_->CreateSpace(space);
  }

  void Open(Options options = {}) {
    options.memory_bytes = kMinMemoryBytes;
    options.clock = [] { return 1000; };
    engine_.reset();
    engine_ = uri_.empty() ? OpenRocksDbEngine(directory_.path(), options)
                           : OpenMongoDbEngine(uri_, options);
  }

  void Transact(absl::FunctionRef<void(EngineTransaction&)> body) {
    const std::string_view row = "r";
    engine_->Transact({1, kSecond, {&row, 1}}, Durability::kDurable, body);
  }

  const TempDirectory directory_;
  const std::string uri_ = GetParam() == "cluster" ? NewClusterDatabase().front() : "";
  std::unique_ptr<Engine> engine_;
};

INSTANTIATE_TEST_SUITE_P(, Engines,
                         testing::ValuesIn(HasCluster()
                                               ? std::vector<std::string>{"local", "cluster"}
                                               : std::vector<std::string>{"local"}),
                         [](const auto& instance) { return instance.param; });

TEST_P(Engines, KeepAnyKeysInOrderThroughRangesAndSeeks) {
  std::mt19937_64 random(TestSeed());
  const auto bytes = [&] {
    std::string some(random() % 9, '\0');
    for (char& byte : some) byte = "\0\1\x7f\x80\xff"[random() % 5];
    return some;
  };
  const auto any_key = [&] { return EncodePart(bytes().substr(0, 2)) + bytes(); };
  std::map<std::string, std::string> model;
  for (int round = 0; round < 3; ++round) {
    const KeyRange erased = KeyRange::Prefix(EncodePart(bytes().substr(0, 1)));
    std::erase_if(model, [&](const auto& entry) { return erased.Contains(entry.first); });
    std::vector<std::pair<std::string, std::string>> writes(400);
    for (auto& [key, value] : writes) {
      std::tie(key, value) = std::pair(any_key(), bytes());
      value.size() == 1 ? void(model.erase(key)) : void(model[key] = value + value);
    }
    Transact([&](EngineTransaction& txn) {
      txn.EraseRange(kFirst, erased);
      for (const auto& [key, value] : writes) {
        value.size() == 1 ? txn.Erase(kFirst, key) : txn.Put(kFirst, key, value, value);
      }
    });
  }
  const std::unique_ptr<SpaceReader> reader = engine_->TakeSnapshot();
  size_t compared = 0;
  for (int round = 0; round < 100; ++round) {
    const KeyRange range{round % 3 == 0 ? "" : any_key(), round % 5 < 2 ? "" : any_key()};
    const bool reverse = round % 2 != 0;
    std::vector<std::pair<std::string, std::string>> expected;
    std::ranges::copy_if(model, std::back_inserter(expected),
                         [&](const auto& entry) { return range.Contains(entry.first); });
    if (reverse) std::ranges::reverse(expected);
    const std::unique_ptr<Cursor> cursor = reader->NewCursor(kFirst, range, {reverse});
    for (size_t at = 0, seeks = 0; at < expected.size(); ++compared) {
      ASSERT_TRUE(cursor->valid());
      ASSERT_EQ(Escaped(cursor->key()) + "=" + Escaped(cursor->value()),
                Escaped(expected[at].first) + "=" + Escaped(expected[at].second));
      if (random() % 20 != 0 || ++seeks > 5) {
        cursor->Next();
        ++at;
        continue;
      }
      const std::string boundary =
          random() % 2 == 0 ? any_key()
                            : expected[std::min(at + random() % 9, expected.size() - 1)].first;
      cursor->Seek(boundary);
      at = std::ranges::partition_point(
               expected, [&](const auto& entry) { return (entry.first < boundary) != reverse; }) -
           expected.begin();
    }
    EXPECT_FALSE(cursor->valid());
    const std::string key = any_key();
    EXPECT_EQ(reader->Get(kFirst, key),
              model.contains(key) ? std::optional(model[key]) : std::nullopt);
  }
  EXPECT_GT(compared, 5000);
}

// The rows are narrow or wide, close together or apart, and some have a large value or nothing.
TEST_P(Engines, GiveTheSameAnswersForRangesThatTheyExpect) {
  constexpr int kRows = 600;
  std::mt19937_64 random(TestSeed());
  const auto part_of = [](int row) { return EncodePart(std::to_string(1000 + row)); };
  std::map<std::string, std::string> model;
  for (int row = 0; row < kRows; ++row) {
    const size_t keys = random() % 50 == 0 ? 300 : random() % 4;
    for (size_t key = 0; key < keys; ++key)
      model[part_of(row) + std::to_string(key)].assign(random() % 200 == 0 ? 20'000 : key % 9, 'v');
  }
  Transact([&](EngineTransaction& txn) {
    for (const auto& [key, value] : model) txn.Put(kFirst, key, value);
  });
  for (const int step : {1, 3, 100, 299}) {
    std::vector<KeyRange> ranges;
    for (int row = 0; row < kRows; row += step) ranges.push_back(KeyRange::Prefix(part_of(row)));
    if (step == 3) std::ranges::shuffle(ranges, random);
    const std::unique_ptr<SpaceReader> reader = engine_->TakeSnapshot();
    reader->Expect(ranges);
    for (const KeyRange& range : ranges) {
      const std::string key = range.begin + "1";
      ASSERT_EQ(reader->Get(kFirst, key),
                model.contains(key) ? std::optional(model[key]) : std::nullopt);
      std::map<std::string, std::string> read;
      for (const auto entry = reader->NewCursor(kFirst, range); entry->valid(); entry->Next())
        read.emplace(entry->key(), entry->value());
      ASSERT_TRUE(read ==
                  decltype(read)(model.lower_bound(range.begin), model.lower_bound(range.end)));
      ASSERT_FALSE(reader->NewCursor(kSecond, range)->valid());
    }
  }
}

TEST_P(Engines, CommitAtomicallyAndLeaveSnapshotsAlone) {
  const std::string key = EncodePart("r");
  const auto put = [&](EngineTransaction& txn, const char* value) {
    for (const Space& space : {kFirst, kSecond}) txn.Put(space, key, value);
  };
  Transact([&](EngineTransaction& txn) { put(txn, "1"); });
  const std::unique_ptr<SpaceReader> earlier = engine_->TakeSnapshot();
  Transact([&](EngineTransaction& txn) {
    put(txn, "2");
    EXPECT_EQ(txn.Get(kFirst, key), "1");
  });
  EXPECT_ERROR(Code::kBadKey, Transact([&](EngineTransaction& txn) {
                 put(txn, "3");
                 throw Error(Code::kBadKey, "on second thoughts");
               }));
  EXPECT_EQ(engine_->TakeSnapshot()->Get(kFirst, key), "2");
  engine_->DropSpace(kFirst);
  EXPECT_EQ(earlier->Get(kFirst, key), "1");
  EXPECT_EQ(earlier->Get(kSecond, key), "1");
}

TEST_P(Engines, ShowASnapshotNothingMoreOfALargeCommitUnderWay) {
  constexpr int kRounds = 100;
  Open({.bulk_commit_bytes = 1});
  const auto put = [&](const std::string& key) {
    Transact([&](EngineTransaction& txn) { txn.Put(kFirst, key, "v"); });
  };
  for (int round = 0; round < kRounds; ++round) {
    const std::string key = EncodePart(std::to_string(kRounds + round));
    // The first commit tells how long the second will take. Each round looks a little later.
    const auto start = std::chrono::steady_clock::now();
    put(key + "1");
    const auto delay = (std::chrono::steady_clock::now() - start) * round / kRounds;
    std::jthread commit(put, key + "2");
    std::this_thread::sleep_for(delay);
    const std::unique_ptr<SpaceReader> reader = engine_->TakeSnapshot();
    const std::optional<std::string> at_first = reader->Get(kFirst, key + "2");
    commit.join();
    ASSERT_EQ(reader->Get(kFirst, key + "2"), at_first) << round;
  }
}

TEST_P(Engines, ReadLargeValuesAmongSmallOnes) {
  const std::vector<std::string> values = {"a", std::string(9 << 20, 'b'),
                                           std::string(9 << 20, 'c'), "d"};
  for (const std::string& value : values) {
    Transact([&](EngineTransaction& txn) {
      txn.Put(kFirst, EncodePart(value.substr(0, 1)), "", value);
    });
  }
  const std::unique_ptr<SpaceReader> reader = engine_->TakeSnapshot();
  std::vector<std::string> read;
  for (auto entry = reader->NewCursor(kFirst, {}); entry->valid(); entry->Next()) {
    read.emplace_back(entry->value());
  }
  EXPECT_TRUE(read == values);
}

TEST_P(Engines, IsolateARowAndNeverDrawATimestampTwice) {
  const std::string key = EncodePart("r");
  const auto append = [&](EngineTransaction& txn) {
    const std::string before = txn.Get(kFirst, key).value_or("");
    const Timestamp bound = txn.TimestampBound("r");
    const Timestamp drawn = txn.DrawTimestamps(2);
    EXPECT_TRUE(drawn >= 1000 &&
                (before.empty() || (drawn > std::stoll(before) + 1 && bound > std::stoll(before))));
    txn.Put(kFirst, key, std::to_string(drawn) + " " + before);
  };
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < 10; ++round) Transact(append);
    });
  }
  threads.clear();
  Transact([](EngineTransaction& txn) {
    txn.NoteTimestamp("r", INT64_MAX / 2);
    txn.Put(kSecond, EncodePart("r"), "");
  });
  Open();
  Transact(append);
  Transact([](EngineTransaction& txn) { EXPECT_GE(txn.TimestampBound("r"), INT64_MAX / 2); });
  EXPECT_EQ(std::ranges::count(engine_->TakeSnapshot()->Get(kFirst, key).value(), ' '), 41);
}

}  // namespace
}  // namespace colonnade::test
