#include <fmt/core.h>
#include <gtest/gtest.h>

#include "engine/rocksdb/rocksdb_engine.h"
#include "model/ordered_bytes.h"
#include "support/eventually.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

constexpr Space kSpace{kFirstFreeSpaceId};
constexpr int kItems = 30'000;

// A queue whose items have all been consumed, but for its last and perhaps its first.
class ConsumedQueue : public testing::TestWithParam<std::tuple<bool, bool>> {
 protected:
  static std::string KeyOf(int item) { return EncodePart(fmt::format("{:06}", item)); }

  void Fill(int first_consumed) {
    engine_->CreateSpace(kSpace);
    engine_->Transact({1, kSpace, {}}, Durability::kDeferred, [](EngineTransaction& txn) {
      for (int item = 0; item <= kItems; ++item) txn.Put(kSpace, KeyOf(item), "item");
    });
    engine_->Flush(kSpace);
    engine_->Transact({1, kSpace, {}}, Durability::kDeferred, [=](EngineTransaction& txn) {
      for (int item = first_consumed; item < kItems; ++item) txn.Erase(kSpace, KeyOf(item));
    });
  }

  int CountItems(bool reverse) const {
    int items = 0;
    for (auto item = engine_->latest()->NewCursor(kSpace, {}, {reverse}); item->valid();
         item->Next()) {
      ++items;
    }
    return items;
  }

  uint64_t stored_bytes() const { return engine_->latest()->EstimateBytes(kSpace, {}); }

  const TempDirectory directory_;
  std::unique_ptr<Engine> engine_ = OpenRocksDbEngine(directory_.path(), {.memory_bytes = 1 << 28});
};
INSTANTIATE_TEST_SUITE_P(, ConsumedQueue, testing::Combine(testing::Bool(), testing::Bool()));

TEST_P(ConsumedQueue, IsCompactedOnceAReadHasSteppedOverIt) {
  const auto [keeps_first, reverse] = GetParam();
  Fill(keeps_first ? 1 : 0);
  ASSERT_GT(stored_bytes(), 100'000);
  EXPECT_EQ(CountItems(reverse), keeps_first ? 2 : 1);
  EXPECT_TRUE(Eventually([&] { return stored_bytes() < 5000; })) << stored_bytes();
  EXPECT_EQ(CountItems(reverse), keeps_first ? 2 : 1);
}

}  // namespace
}  // namespace colonnade::test
