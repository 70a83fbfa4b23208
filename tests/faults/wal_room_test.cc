#include "engine/rocksdb/wal_room.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "colonnade/database.h"
#include "faults/damage.h"

namespace colonnade::test {
namespace {

namespace fs = std::filesystem;
using Kind = rocks::RecordFileEnd::Kind;
using rocks::kSectorBytes;

// A killed database whose log has room, with that log as it was before and after its last commit.
class WalRoom : public testing::Test {
 protected:
  static constexpr int kSmallRows = 24;

  void SetUp() override {
    for (int row = 0; row < kSmallRows; ++row) table_->Write({{std::to_string(row), "f", "", "v"}});
    const fs::path live_log = LargestFile(directory_ / "live", ".log");
    before_ = ReadFile(live_log);
    last_commit_ = rocks::WalkWal(live_log).valid_bytes;
    table_->Write({{"last", "f", "", std::string(3 * kSectorBytes, 'v')}});
    after_ = ReadFile(live_log);
    Kill();
    ASSERT_EQ(rocks::WalkWal(log_).kind, Kind::kInRoom);
    end_ = rocks::WalkWal(log_).valid_bytes;
  }

  void Kill() {
    fs::remove_all(killed_);
    CopyAsIfKilled(directory_ / "live", killed_);
    log_ = LargestFile(killed_, ".log");
  }

  // Returns how a log with these bytes ends.
  rocks::RecordFileEnd EndOf(const std::string& bytes) const {
    WriteFile(log_, bytes);
    return rocks::WalkWal(log_);
  }

  int64_t CountRows(const Options& options = {}) const {
    return Database::Open(killed_, options)->OpenTable("t")->CountRows();
  }

  const TempDirectory directory_;
  const std::string killed_ = directory_ / "killed";
  const std::shared_ptr<Database> database_ = Database::Open(directory_ / "live");
  const std::shared_ptr<Table> table_ = database_->CreateTable("t", {.families = {{"f"}}});
  fs::path log_;
  std::string before_;
  std::string after_;
  uint64_t last_commit_ = 0;
  uint64_t end_ = 0;
};

TEST_F(WalRoom, APowerCutMayLeaveAnySectorsOfTheLastCommit) {
  std::vector<size_t> changed;
  for (size_t at = 0; at < after_.size(); at += kSectorBytes) {
    if (before_.substr(at, kSectorBytes) != after_.substr(at, kSectorBytes)) changed.push_back(at);
  }
  ASSERT_GE(changed.size(), 5);
  for (unsigned written = 0; written < 1U << changed.size(); ++written) {
    SCOPED_TRACE(written);
    std::string log = before_;
    for (size_t at = 0; at < changed.size(); ++at) {
      if ((written >> at & 1) != 0)
        log.replace(changed[at], kSectorBytes, after_, changed[at], kSectorBytes);
    }
    Kill();
    WriteFile(log_, log);
    const int64_t rows = kSmallRows + (log.compare(0, end_, after_, 0, end_) == 0 ? 1 : 0);
    EXPECT_EQ(CountRows({.read_only = true}), rows);
    EXPECT_EQ(CountRows(), rows);
  }
}

TEST_F(WalRoom, AFlippedBitInAnyRecordIsDamage) {
  for (size_t at = 0; at < end_; at += 5) {
    std::string log = after_.substr(0, end_ + 4 * kSectorBytes);
    log[at] = static_cast<char>(log[at] ^ (1 << at % 8));
    ASSERT_EQ(EndOf(log).kind, Kind::kDamaged) << at;
  }
}

TEST_F(WalRoom, ALengthThatReachesIntoTheRoomIsDamage) {
  for (int bit = 0; bit < 16; ++bit) {
    std::string log = after_;
    char& byte = log[last_commit_ + sizeof(uint32_t) + bit / 8];
    byte = static_cast<char>(byte ^ (1 << bit % 8));
    EXPECT_EQ(EndOf(log).kind, Kind::kDamaged) << bit;
  }
}

TEST_F(WalRoom, ZerosBeforeTheLastCommitAreDamage) {
  for (size_t at = 0; at < last_commit_; at += kSectorBytes) {
    EXPECT_EQ(EndOf(std::string(after_).replace(at, kSectorBytes, kSectorBytes, '\0')).kind,
              Kind::kDamaged);
    EXPECT_EQ(EndOf(after_.substr(0, at).append(after_.size() - at, '\0')).kind, Kind::kDamaged);
  }
}

TEST_F(WalRoom, ACutWithinTheRoomLosesNothing) {
  for (size_t size = end_; size < end_ + 3 * kSectorBytes; ++size) {
    const rocks::RecordFileEnd end = EndOf(after_.substr(0, size));
    ASSERT_NE(end.kind, Kind::kDamaged) << size;
    ASSERT_EQ(end.valid_bytes, end_) << size;
  }
}

TEST_F(WalRoom, ACommitThatIsLargerThanTheRoomTakesItsPlace) {
  table_->Write({{"large", "f", "", std::string(after_.size(), 'v')}});
  Kill();
  EXPECT_EQ(rocks::WalkWal(log_).kind, Kind::kWhole);
  EXPECT_EQ(CountRows(), kSmallRows + 2);
}

TEST_F(WalRoom, ABackupHasOnlyTheRecords) {
  database_->Backup(directory_ / "backups");
  EXPECT_EQ(ReadFile(LargestFile(directory_ / "backups", ".log")), after_.substr(0, end_));
}

}  // namespace
}  // namespace colonnade::test
