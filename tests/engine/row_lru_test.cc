#include "engine/rocksdb/row_lru.h"

#include <gtest/gtest.h>

#include <string>

namespace colonnade::test {
namespace {

constexpr size_t kCapacity = 1 << 20;

class RowLru : public testing::Test {
 protected:
  void Insert(const std::string& key, size_t bytes) {
    rows_.Insert(key, std::make_shared<rocks::CachedRow>(0, std::string(bytes, 'v')));
  }

  size_t reserved_ = 0;
  rocks::RowLru rows_{kCapacity, [this](size_t reserved) { reserved_ = reserved; }};
};

TEST_F(RowLru, EvictsTheLeastRecentlyUsedAndReservesWhatItHolds) {
  constexpr int kRows = 5000;
  Insert("read often", 1000);
  Insert("never read", 1000);
  for (int row = 0; row < kRows; ++row) {
    Insert(std::to_string(row), 1000);
    ASSERT_NE(rows_.Find("read often"), nullptr);
    ASSERT_LE(rows_.bytes(), reserved_);
    ASSERT_LE(reserved_, kCapacity);
  }
  EXPECT_EQ(rows_.Find("never read"), nullptr);
  EXPECT_GT(rows_.bytes(), kCapacity / 10 * 9);

  for (int row = 0; row < kRows; ++row) rows_.Erase(std::to_string(row));
  rows_.Erase("read often");
  EXPECT_EQ(rows_.bytes(), 0);
  EXPECT_LT(reserved_, kCapacity / 10);
}

TEST_F(RowLru, ReplacesARowAndLeavesItsHolderTheOldOne) {
  Insert("r", 1000);
  const size_t bytes = rows_.bytes();
  const auto held = rows_.Find("r");
  Insert("r", 2000);
  EXPECT_EQ(rows_.bytes(), bytes + 1000);
  EXPECT_EQ(rows_.Find("r")->entries.size(), 2000);
  EXPECT_EQ(held->entries, std::string(1000, 'v'));

  Insert("r", kCapacity);
  EXPECT_EQ(rows_.Find("r"), nullptr);
  EXPECT_EQ(rows_.bytes(), 0);
}

}  // namespace
}  // namespace colonnade::test
