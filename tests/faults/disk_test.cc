#include "faults/disk.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <thread>

#include "colonnade/database.h"
#include "engine/rocksdb/rocksdb_engine.h"
#include "engine/rocksdb/wal_room.h"
#include "faults/damage.h"
#include "model/ordered_bytes.h"
#include "support/cells.h"
#include "support/errors.h"
#include "support/eventually.h"

namespace colonnade::test {
namespace {

using testing::HasSubstr;

constexpr int kRows = 2000;

class Disk : public testing::Test {
 protected:
  Disk() {
    Open(directory_.path());
    table_ = database_->CreateTable("t", {.families = {{"f"}, {"n", {.counter = true}}}});
    for (int row = 0; row < kRows; row += 10) {
      const std::unique_ptr<Writer> writer = table_->NewWriter();
      for (int at = row; at < row + 10; ++at) {
        writer->Write(
            {{std::to_string(at), "f", "", fmt::format("{:x}", std::hash<double>()(at))}});
      }
    }
  }

  void Open(const std::string& path, bool salvage = false) {
    Close();
    database_ = Database::Open(path, {.bulk_commit_bytes = 64 << 10, .salvage = salvage});
    if (database_->TableExists("t")) table_ = database_->OpenTable("t");
  }

  void Close() {
    table_.reset();
    database_.reset();
  }

  std::string Fault() { return database_->Servers().Next()->load->fault; }

  // Returns the path of the files as a kill would leave them.
  std::string CopyAsIfKilled() {
    test::CopyAsIfKilled(directory_.path(), spare_ / "copy");
    return spare_ / "copy";
  }

  const TempDirectory directory_;
  const TempDirectory spare_;
  std::shared_ptr<Database> database_;
  std::shared_ptr<Table> table_;
};

class FailingDisk : public Disk, public testing::WithParamInterface<std::tuple<int, int, bool>> {};
INSTANTIATE_TEST_SUITE_P(, FailingDisk,
                         testing::Combine(testing::Values(DiskFault::kWrites, DiskFault::kSyncs),
                                          testing::Values(ENOSPC, EIO), testing::Bool()));

TEST_P(FailingDisk, GivesErrorsKeepsReadsAndClears) {
  const auto [calls, error, is_flushed] = GetParam();
  const std::string large(100'000, 'v');
  for (int round = 1; round <= 2; ++round) {
    if (is_flushed) table_->Compact(Compaction::kFlush);
    const std::unique_ptr<Writer> writer = table_->NewWriter();
    writer->Write({{"0", "n", "", "1"}});
    {
      const DiskFault fault(directory_.path(), calls, error);
      const Error failure = ErrorOf([&] { writer->Flush(); });
      EXPECT_EQ(failure.code(), Code::kIoError);
      EXPECT_THAT(failure.what(), HasSubstr(std::strerror(error)));
      EXPECT_ERROR(Code::kIoError, table_->Write({{"large", "f", "", large}}));
      EXPECT_ERROR(Code::kIoError, database_->CreateNamespace("never"));
      EXPECT_THAT(Fault(), HasSubstr(std::strerror(error)));
      EXPECT_EQ(table_->CountRows(), kRows);
    }
    ASSERT_TRUE(Eventually([&] { return Fault().empty(); })) << Fault();
    writer->Flush();
    EXPECT_EQ(table_->Get("0", "n"), std::to_string(round));
  }
  table_->Write({{"large", "f", "", large}});
  Open(CopyAsIfKilled());
  EXPECT_EQ(table_->CountRows(), kRows + 1);
  EXPECT_EQ(table_->Get("0", "n"), "2");
  EXPECT_FALSE(database_->NamespaceExists("never"));
}

TEST_F(Disk, ThatComesAndGoesAppliesExactlyTheAcknowledgedWrites) {
  std::atomic<int> acknowledged = 0;
  std::atomic<int> refused = 0;
  const std::string large(100'000, 'v');
  std::vector<std::jthread> writers;
  for (const std::string_view body :
       {std::string_view(), std::string_view(), std::string_view(large)}) {
    writers.emplace_back(
        [&, body, row = std::to_string(writers.size())](const std::stop_token& stop) {
          while (!stop.stop_requested()) {
            const Error outcome =
                ErrorOf([&] { table_->Write({{row, "n", "", "1"}, {row, "f", "", body}}); });
            ++(outcome.code() == Code::kOk ? acknowledged : refused);
            std::this_thread::sleep_for(std::chrono::microseconds(100));
          }
        });
  }
  for (int round = 0; round < 8; ++round) {
    {
      const DiskFault fault(directory_.path(),
                            round % 2 == 0 ? DiskFault::kWrites : DiskFault::kSyncs, EIO);
      ASSERT_TRUE(Eventually([&, goal = refused + 20] { return refused > goal; }));
    }
    ASSERT_TRUE(Eventually([&, goal = acknowledged + 20] { return acknowledged > goal; }));
  }
  writers.clear();
  {
    const DiskFault fault(directory_.path(), DiskFault::kWrites, ENOSPC);
    EXPECT_ERROR(Code::kIoError, table_->Write({{"0", "n", "", "1"}}));
    Close();
  }
  Open(directory_.path());
  int total = 0;
  for (const CellView& cell : table_->Scan({.columns = {{"n"}}})) {
    total += std::stoi(std::string(cell.value));
  }
  EXPECT_EQ(total, acknowledged);
}

TEST_F(Disk, ThatFailsUnderAFlushOrACompactionLosesNothing) {
  for (const Compaction kind : {Compaction::kFlush, Compaction::kMajor}) {
    table_->Write({{"0", "n", "", "1"}});
    {
      const DiskFault fault(directory_.path(), DiskFault::kWrites, ENOSPC);
      EXPECT_ERROR(Code::kIoError, table_->Compact(kind));
      EXPECT_EQ(table_->CountRows(), kRows);
    }
    ASSERT_TRUE(Eventually([&] { return Fault().empty(); })) << Fault();
    table_->Compact(kind);
  }
  Open(directory_.path());
  EXPECT_EQ(table_->Get("0", "n"), "2");
}

// The write after one that has filled the memtables schedules their flushes, and then fails at
// once.
TEST(FailingLog, UnderAWriteThatHasJustScheduledFlushesLetsWritesResume) {
  constexpr int kRounds = 6;
  const TempDirectory directory;
  const auto database = Database::Open(
      directory.path(), {.memory_bytes = kMinMemoryBytes, .bulk_commit_bytes = SIZE_MAX});
  const auto table =
      database->CreateTable("t", {.families = {{"f"}, {"z", {}, "other"}},
                                  .groups = {{"default"}, {"other", {.compressor = "zlib"}}}});
  const auto fault = [&] { return database->Servers().Next()->load->fault; };
  const std::string large(kMinMemoryBytes / 10, 'v');
  for (int round = 0; round < kRounds; ++round) {
    const std::string row = std::to_string(round);
    table->Write({{row, "f", "", large},
                  {row, "z", "", round % 2 == 0 ? std::string_view(large) : "small"}});
    {
      const DiskFault failing_log(directory.path(), DiskFault::kWrites, EIO, ".log");
      const Error error = ErrorOf([&] { table->Write({{"refused", "f", "", "v"}}); });
      EXPECT_EQ(error.code(), Code::kIoError);
      EXPECT_THAT(error.what(), HasSubstr(std::strerror(EIO)));
    }
    ASSERT_TRUE(Eventually([&] { return fault().empty(); })) << fault();
  }
  EXPECT_EQ(table->CountRows(), kRounds);
}

TEST_F(Disk, ThatHasFailedAndWorksAgainLosesNothingAtTheClose) {
  {
    const DiskFault fault(directory_.path(), DiskFault::kWrites, ENOSPC);
    for (int attempt = 0; attempt < 2; ++attempt) {
      EXPECT_ERROR(Code::kIoError, table_->Write({{"refused", "f", "", "v"}}));
    }
  }
  ASSERT_TRUE(Eventually([&] { return Fault().empty(); })) << Fault();
  // Its flush is still under way if the close does not wait.
  const std::string large(20 << 20, 'v');
  table_->Write({{"large", "f", "", large}});
  Open(directory_.path());
  EXPECT_EQ(table_->CountRows(), kRows + 1);
}

TEST_F(Disk, ThatCannotBeReadIsNeverTheEndOfAScan) {
  Open(directory_.path());
  {
    const DiskFault fault(directory_.path(), DiskFault::kReads, EIO);
    EXPECT_THAT(ErrorOf([&] { table_->CountRows(); }).what(), HasSubstr(".sst"));
  }
  EXPECT_EQ(table_->CountRows(), kRows);
}

TEST_F(Disk, ADamagedTableFileIsNamedAndNeverRead) {
  table_->Compact();
  EXPECT_THAT(database_->VerifyFiles().faults, testing::IsEmpty());
  Close();
  const std::filesystem::path file = LargestFile(directory_.path(), ".sst");
  Damage(file);
  Open(directory_.path());
  const Error error = ErrorOf([&] { table_->CountRows(); });
  EXPECT_EQ(error.code(), Code::kCorruption);
  EXPECT_THAT(error.what(), HasSubstr(file.filename()));
  EXPECT_THAT(database_->VerifyFiles().faults, testing::ElementsAre(HasSubstr(file.filename())));
}

TEST_F(Disk, ADamagedFilterIsNamedAndLeavesTheDataReadable) {
  constexpr int kAllRows = 20'000;  // Their filter is nearly all of the file's last 25 kB.
  {
    const std::unique_ptr<Writer> writer = table_->NewWriter();
    for (int row = 0; row < kAllRows; ++row) writer->Write({{std::to_string(row), "f", "", "v"}});
  }
  table_->Compact();
  Close();
  const std::filesystem::path file = LargestFile(directory_.path(), ".sst");
  Damage(file, file_size(file) - 12'000);
  Open(directory_.path());
  EXPECT_EQ(table_->CountRows(), kAllRows);
  EXPECT_THAT(database_->VerifyFiles().faults, testing::ElementsAre(HasSubstr(file.filename())));
}

TEST_F(Disk, DamageAnywhereInATableFileIsFound) {
  table_->Compact();
  const std::filesystem::path file = LargestFile(directory_.path(), ".sst");
  // The footer has padding, which nothing reads.
  constexpr size_t kFooterBytes = 53;
  for (size_t offset = 0; offset < file_size(file) - kFooterBytes; offset += 97) {
    Damage(file, offset);
    ASSERT_THAT(database_->VerifyFiles().faults, testing::ElementsAre(HasSubstr(file.filename())))
        << offset << " of " << file_size(file);
    Damage(file, offset);
  }
}

TEST_F(Disk, ADamagedLogIsNamedAndOnlySalvageGivesUpItsRest) {
  const std::string copy = CopyAsIfKilled();
  const std::filesystem::path log = LargestFile(copy, ".log");
  Damage(log, rocks::WalkWal(log).valid_bytes / 3);
  for (int attempt = 0; attempt < 2; ++attempt) {
    const Error error = ErrorOf([&] { Open(copy); });
    EXPECT_EQ(error.code(), Code::kCorruption);
    EXPECT_THAT(error.what(), testing::AllOf(HasSubstr(log.filename()), HasSubstr("--salvage")));
  }
  Open(copy, /*salvage=*/true);
  Open(copy);
  EXPECT_THAT(table_->CountRows(), testing::AllOf(testing::Gt(0), testing::Lt(kRows)));
}

TEST_F(Disk, AProcessThatIsOutOfDescriptorsGetsAnErrorAndNotFewerRows) {
  constexpr int kRuns = 30;
  const std::string value(1000, 'v');
  for (int run = 0; run < kRuns; ++run) {
    const std::unique_ptr<Writer> writer = table_->NewWriter();
    for (int row = 100; row < 200; ++row) {
      writer->Write({{fmt::format("run{:02}-{}", run, row), "f", "", value}});
    }
  }
  Close();
  // With few descriptors, RocksDB opens most files only when a read comes to them.
  rlimit plenty = {};
  getrlimit(RLIMIT_NOFILE, &plenty);
  rlimit few = plenty;
  few.rlim_cur = 64;
  setrlimit(RLIMIT_NOFILE, &few);
  Open(directory_.path());
  std::vector<std::ifstream> taken;
  while (taken.emplace_back("/dev/null").is_open()) {
  }
  const Error error = ErrorOf([&] { Collect(table_->Scan()); });
  taken.clear();
  setrlimit(RLIMIT_NOFILE, &plenty);
  EXPECT_THAT(error.what(), testing::AllOf(HasSubstr(".sst"), HasSubstr("Too many open files")));
  EXPECT_EQ(table_->CountRows(), kRows + kRuns * 100);
}

TEST_F(Disk, AnIndexWhoseBuildingWasInterruptedIsFinishedAtTheNextStart) {
  // The database is copied at each reading of the clock, some of which are within the build.
  std::vector<std::string> copies;
  std::atomic<bool> is_copying = false;
  const std::thread::id builder = std::this_thread::get_id();
  Close();
  const auto clock = [&]() -> Timestamp {
    if (is_copying && std::this_thread::get_id() == builder)
      test::CopyAsIfKilled(directory_.path(),
                           copies.emplace_back(spare_ / std::to_string(copies.size())));
    return std::numeric_limits<Timestamp>::max() / 4;
  };
  table_ =
      Database::Open(directory_.path(), {.sweep_interval = {}, .clock = clock})->OpenTable("t");
  is_copying = true;
  table_->CreateIndex({.name = "by_f", .columns = {{{"f"}}}});
  is_copying = false;
  int finished = 0;
  for (const std::string& copy : copies) {
    // A build may leave the entry of a value that has been overwritten since its snapshot.
    OpenRocksDbEngine(copy, {.memory_bytes = kMinMemoryBytes, .clock = clock})
        ->Transact({}, Durability::kDurable, [](EngineTransaction& txn) {
          txn.Put({kFirstFreeSpaceId + 2}, EncodePart("=stale") + EncodePart("7"), {});
        });
    testing::internal::CaptureStderr();
    Open(copy);
    if (testing::internal::GetCapturedStderr().find("finishing the indexes of /t") ==
        std::string::npos)
      continue;
    ++finished;
    EXPECT_EQ(table_->OpenIndex("by_f")->Count(), kRows);
    EXPECT_EQ(table_->VerifyIndexes().fault_count, 0);
  }
  EXPECT_GT(finished, 0);
}

}  // namespace
}  // namespace colonnade::test
