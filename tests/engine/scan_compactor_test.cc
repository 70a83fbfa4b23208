#include "engine/rocksdb/scan_compactor.h"

#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "engine/rocksdb/commit.h"
#include "engine/rocksdb/properties.h"
#include "engine/rocksdb/status.h"
#include "engine/rocksdb/store_reader.h"
#include "model/ordered_bytes.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

constexpr Space kSpace{kFirstFreeSpaceId + 1, {.compression = Compression::kNone}};
constexpr uint64_t kStepsPerReview = rocks::ScanCompactor::kStepsPerReview;
// With four files of these the compactor is asked, and must decline, before the scans have paid.
constexpr uint64_t kRows = kStepsPerReview / 10;

class ScanCompactor : public testing::Test {
 protected:
  ScanCompactor() {
    Open();
    database_.Mark();
    store_->Prepare(kSpace);
  }

  void Open() { store_.emplace(database_, MemoryBudget{1 << 28}, /*salvage=*/false); }

  // Adds files to level 0, each with a version of every row.
  void AddFiles(int count) {
    for (int file = 0; file < count; ++file) {
      const std::string version = std::to_string(++versions_);
      rocks::StagedWrites writes;
      for (uint64_t row = 0; row < kRows; ++row) {
        writes.Put(kSpace, EncodePart(std::to_string(row)), version, {});
      }
      rocks::CommitAsBatch(*store_, writes, Durability::kDeferred);
      rocks::Check(store_->Flush(family()));
    }
  }

  // Checks every row, and returns only when all that the scan has set off is over.
  void Scan() const {
    const rocks::StoreReader reader(*store_);
    const std::string version = std::to_string(versions_);
    uint64_t rows = 0;
    for (const auto cursor = reader.NewCursor(kSpace, {}); cursor->valid(); cursor->Next()) {
      rows += cursor->value() == version ? 1 : 0;
    }
    EXPECT_EQ(rows, kRows);
    store_->scan_compactor().WaitUntilIdle();
  }

  rocksdb::ColumnFamilyHandle* family() const { return store_->FamilyOf(kSpace); }
  int level0_files() const { return rocks::CountLevel0Files(store_->db(), family()); }
  uint64_t stored_entries() const {
    return rocks::IntProperty(store_->db(), family(), rocksdb::DB::Properties::kEstimateNumKeys);
  }

  const TempDirectory directory_;
  rocks::MarkedDirectory database_{directory_.path(), rocks::kDatabase,
                                   rocks::MarkedDirectory::Use::kWrite};
  std::optional<rocks::Store> store_;
  int versions_ = 0;
};

TEST_F(ScanCompactor, MergesFourFilesOnceScansHavePassedFourTimesTheirEntries) {
  AddFiles(4);
  ASSERT_EQ(level0_files(), 4);
  ASSERT_EQ(stored_entries(), 4 * kRows);
  const uint64_t price = 4 * stored_entries();
  ASSERT_GT(price, kStepsPerReview + kRows);
  uint64_t steps = 0;
  for (; level0_files() != 0 && steps < price + kStepsPerReview + kRows; steps += kRows) Scan();
  EXPECT_GE(steps, price);
  EXPECT_EQ(level0_files(), 0);
  EXPECT_EQ(stored_entries(), kRows);
  Scan();
}

TEST_F(ScanCompactor, LeavesThreeFilesAloneAndForgetsTheirScans) {
  AddFiles(3);
  store_->scan_compactor().NoteScan(family(), /*seeks=*/0, /*steps=*/1000 * kStepsPerReview);
  store_->scan_compactor().WaitUntilIdle();
  EXPECT_EQ(level0_files(), 3);
  AddFiles(1);
  store_->scan_compactor().NoteScan(family(), /*seeks=*/0, /*steps=*/kStepsPerReview);
  store_->scan_compactor().WaitUntilIdle();
  EXPECT_EQ(level0_files(), 4);
}

TEST_F(ScanCompactor, ScansPassOverFilesThatLackTheirSpace) {
  AddFiles(1);
  const Space around[] = {{kSpace.id - 1, kSpace.options}, {kSpace.id + 1, kSpace.options}};
  for (int file = 0; file < 4; ++file) {
    rocks::StagedWrites writes;
    for (const Space& space : around) writes.Put(space, EncodePart("a"), "value", {});
    rocks::CommitAsBatch(*store_, writes, Durability::kDeferred);
    rocks::Check(store_->Flush(family()));
  }
  for (uint64_t steps = 0; steps < 2 * kStepsPerReview; steps += kRows) Scan();
  EXPECT_EQ(level0_files(), 5);
}

TEST_F(ScanCompactor, AFileThatOnlyErasesInASpaceIsNotPassedOver) {
  AddFiles(1);
  rocks::StagedWrites writes;
  writes.Erase(kSpace, EncodePart("0"));
  rocks::CommitAsBatch(*store_, writes, Durability::kDeferred);
  rocks::Check(store_->Flush(family()));
  EXPECT_EQ(rocks::StoreReader(*store_).NewCursor(kSpace, {})->key(), EncodePart("1"));
}

TEST_F(ScanCompactor, LosesNothingIfTheStoreIsClosedAsItStarts) {
  AddFiles(4);
  store_->scan_compactor().NoteScan(family(), /*seeks=*/0, /*steps=*/1000 * kStepsPerReview);
  Open();
  Scan();
}

}  // namespace
}  // namespace colonnade::test
