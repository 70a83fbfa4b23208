#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "colonnade/database.h"
#include "engine/rocksdb/wal_room.h"
#include "faults/damage.h"
#include "support/errors.h"

namespace colonnade::test {
namespace {

namespace fs = std::filesystem;
using rocks::RecordFileEnd;
using testing::AllOf;
using testing::HasSubstr;

class Salvage : public testing::Test {
 protected:
  // Returns the logs, oldest first, of a copy that is as a kill would leave it.
  std::vector<fs::path> Kill() const {
    CopyAsIfKilled(directory_ / "live", killed_);
    std::vector<fs::path> logs;
    for (const fs::directory_entry& entry : fs::directory_iterator(killed_ + "/store")) {
      if (entry.path().extension() == ".log") logs.push_back(entry);
    }
    std::ranges::sort(logs);
    return logs;
  }

  void ExpectRefusal(const fs::path& log) const {
    const Error error = ErrorOf([&] { Database::Open(killed_); });
    EXPECT_EQ(error.code(), Code::kCorruption);
    EXPECT_THAT(error.what(), AllOf(HasSubstr(log.filename()), HasSubstr("--salvage")));
  }

  static void Load(Table& table, std::string_view family, int rows) {
    const std::unique_ptr<Writer> writer = table.NewWriter();
    for (int row = 0; row < rows; ++row) writer->Write({{std::to_string(row), family, "", "v"}});
  }

  const TempDirectory directory_;
  const std::string killed_ = directory_ / "killed";
  const std::shared_ptr<Database> database_ =
      Database::Open(directory_ / "live", {.bulk_commit_bytes = 16 << 10});
};

TEST_F(Salvage, EveryFlippedBitOfALogIsDamageAndEveryCutIsATornEnd) {
  const auto table = database_->CreateTable("t", {.families = {{"f"}}});
  for (int row = 0; row < 8; ++row) table->Write({{std::to_string(row), "f", "", "v"}});
  const fs::path log = Kill().back();
  const std::string sound = ReadFile(log);
  ASSERT_GT(sound.size(), 500);
  ASSERT_EQ(rocks::WalkWal(log).kind, RecordFileEnd::Kind::kWhole);
  for (size_t bit = 0; bit < 8 * sound.size(); ++bit) {
    std::string damaged = sound;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    WriteFile(log, damaged);
    ASSERT_EQ(rocks::WalkWal(log).kind, RecordFileEnd::Kind::kDamaged) << bit;
  }
  for (size_t size = 0; size < sound.size(); ++size) {
    WriteFile(log, sound.substr(0, size));
    ASSERT_NE(rocks::WalkWal(log).kind, RecordFileEnd::Kind::kDamaged) << size;
  }
}

TEST_F(Salvage, ALogOfManyBlocksThatIsCutAnywhereOpensWithItsFirstCommits) {
  const auto table = database_->CreateTable("t", {.families = {{"f"}}});
  const std::string value(10'000, 'v');
  for (int row = 10; row < 30; ++row) table->Write({{std::to_string(row), "f", "", value}});
  const fs::path log = Kill().back();
  fs::resize_file(log, 105'000);
  EXPECT_EQ(Database::Open(killed_)->OpenTable("t")->CountRows(), 10);
}

TEST_F(Salvage, AMissingLogIsNamedAndCanBeGivenUp) {
  const auto table = database_->CreateTable("t", {.families = {{"f"}}});
  table->Write({{"flushed", "f", "", "v"}});
  table->Compact(Compaction::kFlush);
  table->Write({{"logged", "f", "", "v"}});
  const fs::path log = Kill().back();
  fs::remove(log);
  ExpectRefusal(log);
  Database::Open(killed_, {.salvage = true});
  EXPECT_EQ(Database::Open(killed_)->OpenTable("t")->CountRows(), 1);
}

TEST_F(Salvage, StartsAChangeStreamAnew) {
  const auto table =
      database_->CreateTable("t", {.families = {{"f"}}, .change_stream_seconds = 60});
  table->Compact(Compaction::kFlush);
  const std::string token = table->ChangeToken();
  table->Write({{"logged", "f", "", "v"}});
  Load(*table, "f", 2000);
  fs::remove(Kill().back());
  const auto salvaged = Database::Open(killed_, {.salvage = true})->OpenTable("t");
  EXPECT_ERROR(Code::kTokenExpired, salvaged->ReadChanges({token}));
  salvaged->Write({{"new", "f", "", "v"}});
  EXPECT_EQ(salvaged->ReadChanges({}).changes.size(), 1);
}

TEST_F(Salvage, ANewTableOrFamilyShowsNoCellOfOneThatWasLost) {
  const auto kept = database_->CreateTable("kept", {.families = {{"f"}}});
  kept->Compact(Compaction::kFlush);
  Schema wider = kept->GetSchema();
  wider.families.push_back({"lost"});
  kept->Alter(wider);
  Load(*kept, "lost", 2000);
  Load(*database_->CreateTable("lost", {.families = {{"f"}}}), "f", 2000);
  const fs::path log = Kill().back();
  Damage(log, 10);
  ExpectRefusal(log);

  const std::shared_ptr<Database> salvaged = Database::Open(killed_, {.salvage = true});
  ASSERT_FALSE(salvaged->TableExists("lost"));
  EXPECT_EQ(salvaged->CreateTable("new", {.families = {{"f"}}})->CountRows(), 0);
  const auto table = salvaged->OpenTable("kept");
  wider = table->GetSchema();
  wider.families.push_back({"new"});
  table->Alter(wider);
  EXPECT_EQ(table->CountRows(), 0);
  EXPECT_TRUE(fs::exists(fs::path(killed_) / "set-aside" / log.filename()));
}

TEST_F(Salvage, ATableKeepsItsRowsThoughTheLogHadRewrittenIt) {
  const auto table = database_->CreateTable("t", {.families = {{"f"}}});
  Load(*table, "f", 2000);
  table->Compact();
  Schema schema = table->GetSchema();
  schema.families[0].options.max_versions = 1;
  table->Alter(schema);
  Kill();
  Damage(LargestFile(killed_, ".log"), 10);
  EXPECT_EQ(Database::Open(killed_, {.salvage = true})->OpenTable("t")->CountRows(), 2000);
}

TEST_F(Salvage, ADamagedTableKeepsNoOtherShutAndCanBeDropped) {
  const auto damaged = database_->CreateTable("damaged", {.families = {{"f", {}, "", true}}});
  const auto sound = database_->CreateTable("sound", {.families = {{"f"}}});
  sound->Write({{"flushed", "f", "", "v"}});
  sound->Compact(Compaction::kFlush);
  damaged->Write({{"r", "f", "", std::string(1 << 20, 'v')}});
  sound->Write({{"logged", "f", "", "v"}});
  fs::remove(Kill().back());
  Damage(LargestFile(killed_, ".sst"), 100);
  Database::Open(killed_, {.salvage = true});
  const std::shared_ptr<Database> salvaged = Database::Open(killed_);
  EXPECT_ERROR(Code::kCorruption, salvaged->OpenTable("damaged")->CountRows());
  salvaged->DropTable("damaged");
  EXPECT_EQ(salvaged->OpenTable("sound")->CountRows(), 1);
}

TEST_F(Salvage, NoneIsNeededForZerosBeyondTheDurableEndOfTheManifest) {
  database_->CreateTable("t", {.families = {{"f"}}})->Write({{"r", "f", "", "v"}});
  Kill();
  const fs::path manifest = LargestFile(killed_, "MANIFEST");
  fs::resize_file(manifest, file_size(manifest) + 200);
  EXPECT_EQ(Database::Open(killed_)->OpenTable("t")->CountRows(), 1);
}

TEST_F(Salvage, IndexesAgreeWithAGroupThatWasFlushedAfterTheDamage) {
  const auto table =
      database_->CreateTable("t", {.families = {{"f"}, {"z", {}, "other", /*value_index=*/true}},
                                   .groups = {{"default"}, {"other", {.compressor = "zlib"}}}});
  table->CreateIndex({.name = "by_z", .columns = {{{"z"}}}});
  // A table with only that compressor flushes the group and neither the indexes nor the catalog.
  const auto flusher = database_->CreateTable(
      "flusher", {.families = {{"f"}}, .groups = {{"default", {.compressor = "zlib"}}}});
  table->Compact(Compaction::kFlush);
  for (int row = 0; row < 50; ++row) {
    table->Write({{std::to_string(row), "f", "", "v"}, {std::to_string(row), "z", "", "v"}});
  }
  Load(*flusher, "f", 1);
  Load(*flusher, "f", 2000);  // An ingestion flushes the memory table that it overlaps.
  table->Write({{"last", "f", "", "v"}});
  const std::vector<fs::path> logs = Kill();
  ASSERT_GT(logs.size(), 1);
  const fs::path older = LargestFile(killed_, ".log");
  ASSERT_NE(older, logs.back());
  Damage(older, rocks::WalkWal(older).valid_bytes / 3);
  ExpectRefusal(older);

  Database::Open(killed_, {.salvage = true});
  const auto salvaged = Database::Open(killed_)->OpenTable("t");
  EXPECT_THAT(salvaged->CountRows({.columns = {{"f"}}}), AllOf(testing::Gt(0), testing::Lt(50)));
  EXPECT_EQ(salvaged->CountRows({.columns = {{"z"}}}), 50);
  EXPECT_EQ(salvaged->VerifyIndexes().fault_count, 0);
  EXPECT_EQ(salvaged->OpenIndex("by_z")->Count(), 50);
}

}  // namespace
}  // namespace colonnade::test
