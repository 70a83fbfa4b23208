#include <gtest/gtest.h>

#include <string>

#include "engine/rocksdb/rocksdb_engine.h"
#include "model/ordered_bytes.h"
#include "support/eventually.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

constexpr Space kSpace{kFirstFreeSpaceId, {.compression = Compression::kNone}};
constexpr int kRows = 20'000;
constexpr int kFiles = 5;

// Each of its files has a version of every row.
class ScanCompactor : public testing::Test {
 protected:
  ScanCompactor() {
    engine_->CreateSpace(kSpace);
    for (int file = 1; file <= kFiles; ++file) {
      engine_->Transact({1, kSpace, {}}, Durability::kDeferred, [file](Transaction& txn) {
        for (int row = 0; row < kRows; ++row) {
          txn.Put(kSpace, EncodePart(std::to_string(row)), std::to_string(file));
        }
      });
      engine_->Flush(kSpace);
    }
  }

  void Scan() const {
    const std::unique_ptr<SpaceReader> reader = engine_->TakeSnapshot();
    int rows = 0;
    for (const auto cursor = reader->NewCursor(kSpace, {}); cursor->valid(); cursor->Next()) {
      rows += cursor->value() == std::to_string(kFiles) ? 1 : 0;
    }
    ASSERT_EQ(rows, kRows);
  }

  uint64_t stored_bytes() const { return engine_->latest()->EstimateBytes(kSpace, {}); }

  const TempDirectory directory_;
  std::unique_ptr<Engine> engine_ = OpenRocksDbEngine(directory_.path(), {.memory_bytes = 1 << 28});
};

TEST_F(ScanCompactor, MergesTheFilesOnceScansHavePaidForIt) {
  const uint64_t before = stored_bytes();
  for (int scan = 0; scan < 5; ++scan) Scan();
  EXPECT_GT(stored_bytes(), before / 10 * 9);
  for (int scan = 0; scan < 50; ++scan) Scan();
  EXPECT_TRUE(Eventually([&] { return stored_bytes() < before / 2; }));
  Scan();
}

TEST_F(ScanCompactor, LosesNothingIfTheEngineIsClosedAsItStarts) {
  // The last of these starts it.
  for (int scan = 0; scan < 53; ++scan) Scan();
  engine_.reset();
  engine_ = OpenRocksDbEngine(directory_.path(), {.memory_bytes = 1 << 28});
  Scan();
}

}  // namespace
}  // namespace colonnade::test
