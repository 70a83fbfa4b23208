#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <thread>

#include "faults/damage.h"
#include "faults/disk.h"
#include "faults/workload.h"
#include "support/errors.h"
#include "support/eventually.h"

namespace colonnade::test {
namespace {

using testing::HasSubstr;

TEST(Backups, TakenUnderLoadRestoreToOneMoment) {
  const TempDirectory directory;
  const std::shared_ptr<Database> database = Database::Open(directory / "data", WorkloadOptions());
  CreateWorkloadTables(*database);
  Acknowledged acknowledged = {};
  std::vector<std::pair<Steps, Steps>> bounds;
  {
    const std::jthread load(
        [&](const std::stop_token& stop) { RunWorkload(*database, acknowledged, stop); });
    while (bounds.size() < 8) {
      ASSERT_TRUE(Eventually(
          [&] { return std::ranges::min(acknowledged.certain()) > std::ssize(bounds); }));
      const Steps before = acknowledged.certain();
      database->Backup(directory / "backups");
      bounds.emplace_back(before, acknowledged.possible());
    }
  }
  EXPECT_THAT(VerifyBackups(directory / "backups").faults, testing::IsEmpty());
  for (int64_t id = 1; const auto& [least, most] : bounds) {
    const TempDirectory restored;
    RestoreBackup(directory / "backups", restored.path(), id++);
    EXPECT_NO_THROW(
        CheckWorkload(*Database::Open(restored.path(), WorkloadOptions()), least, most));
  }
}

class BackedUp : public testing::Test {
 protected:
  BackedUp() {
    const std::unique_ptr<Writer> writer = table_->NewWriter();
    for (int row = 0; row < 20'000; ++row) {
      writer->Write({{std::to_string(row), "f", "", std::to_string(std::hash<double>()(row))}});
    }
    writer->Flush();
    table_->Compact();
    database_->Backup(backups_);
  }

  int64_t RowsIn(std::optional<int64_t> id) const {
    const TempDirectory restored;
    RestoreBackup(backups_, restored.path(), id);
    return Database::Open(restored.path())->OpenTable("t")->CountRows();
  }

  const TempDirectory directory_;
  const std::string backups_ = directory_ / "backups";
  const std::shared_ptr<Database> database_ = Database::Open(directory_ / "data");
  const std::shared_ptr<Table> table_ = database_->CreateTable("t", {.families = {{"f"}}});
};

TEST_F(BackedUp, ALaterOneCopiesOnlyWhatIsNewAndOutlastsTheFirst) {
  table_->Write({{"new", "f", "", "v"}});
  const BackupInfo second = database_->Backup(backups_);
  EXPECT_LT(second.own_bytes, second.bytes / 10);
  EXPECT_EQ(RowsIn(1), 20'000);
  EXPECT_EQ(database_->Backup(backups_, {.keep = 1}).id, 3);
  EXPECT_EQ(ListBackups(backups_).size(), 1);
  EXPECT_EQ(RowsIn({}), 20'001);
  EXPECT_ERROR(Code::kFileNotFound, RowsIn(1));
}

// RocksDB would copy it whole, with whatever had been written to it since it was listed.
TEST_F(BackedUp, ALogThatWasEmptyAtItsMomentIsLeftOut) {
  ASSERT_EQ(file_size(LargestFile(directory_ / "data", ".log")), 0);
  EXPECT_EQ(LargestFile(backups_, ".log"), "");
  EXPECT_EQ(RowsIn({}), 20'000);
}

TEST_F(BackedUp, NothingElseIsWrittenOver) {
  EXPECT_ERROR(Code::kNotADatabase, database_->Backup(directory_.path()));
  EXPECT_ERROR(Code::kNotADatabase, RestoreBackup(backups_, directory_.path()));
  EXPECT_ERROR(Code::kNotADatabase, Database::Open(backups_));
  EXPECT_ERROR(Code::kNotADatabase, ListBackups(directory_ / "missing"));
  Database::Open(directory_ / "other");
  EXPECT_ERROR(Code::kNotADatabase, RestoreBackup(backups_, directory_ / "other"));
  EXPECT_FALSE(std::filesystem::exists(directory_ / "missing"));
}

TEST_F(BackedUp, ADamagedOrMissingFileIsNamedAndNotRestored) {
  const std::filesystem::path file = LargestFile(backups_, ".sst");
  for (const bool is_missing : {false, true}) {
    if (is_missing) {
      remove(file);
    } else {
      Damage(file);
    }
    EXPECT_THAT(VerifyBackups(backups_).faults, testing::ElementsAre(HasSubstr(file.filename())));
    EXPECT_THAT(ErrorOf([&] { RestoreBackup(backups_, directory_ / "new"); }).what(),
                HasSubstr(file.filename()));
    EXPECT_TRUE(std::filesystem::is_empty(directory_ / "new"));
  }
}

TEST_F(BackedUp, ASharedFileThatIsDamagedIsCopiedAgainBeforeAnythingIsPurged) {
  const std::filesystem::path file = LargestFile(backups_, ".sst");
  const std::vector<std::function<void()>> harms = {
      [&] { Damage(file); }, [&] { Damage(file, file_size(file) - 20); },
      [&] { resize_file(file, file_size(file) / 2); }, [&] { remove(file); }};
  for (const auto& harm : harms) {
    harm();
    database_->Backup(backups_, {.keep = 1});
    EXPECT_THAT(VerifyBackups(backups_).faults, testing::IsEmpty());
    EXPECT_EQ(RowsIn({}), 20'000);
  }
}

TEST_F(BackedUp, ADamagedSourceFailsTheBackupAndPurgesNothing) {
  table_->Write({{"0", "f", "", "again"}});
  table_->Compact();
  const std::filesystem::path file = LargestFile(directory_ / "data", ".sst");
  Damage(file);
  const Error error = ErrorOf([&] { database_->Backup(backups_, {.keep = 1}); });
  EXPECT_EQ(error.code(), Code::kCorruption);
  EXPECT_THAT(error.what(), HasSubstr(file.string()));
  EXPECT_EQ(ListBackups(backups_).size(), 1);
  EXPECT_THAT(VerifyBackups(backups_).faults, testing::IsEmpty());
  EXPECT_EQ(RowsIn({}), 20'000);
}

TEST_F(BackedUp, APurgeThatFailsIsReportedAndSparesTheNewBackup) {
  for (const std::string folder : {"/shared_checksum", "/meta"}) {
    table_->Write({{"0", "f", "", folder}});
    table_->Compact();
    const DiskFault fault(backups_ + folder, DiskFault::kRemovals, EACCES);
    const Error error = ErrorOf([&] { database_->Backup(backups_, {.keep = 1}); });
    EXPECT_EQ(error.code(), Code::kIoError);
    EXPECT_THAT(error.what(), testing::AllOf(HasSubstr("was made, but purging"), HasSubstr(folder),
                                             HasSubstr(std::strerror(EACCES))));
    EXPECT_EQ(RowsIn({}), 20'000);
  }
  database_->Backup(backups_, {.keep = 1});
  EXPECT_EQ(ListBackups(backups_).size(), 1);
  EXPECT_THAT(VerifyBackups(backups_).faults, testing::IsEmpty());
}

// Returns how much this process has read from files.
int64_t BytesRead() {
  std::string name;
  int64_t bytes = 0;
  std::ifstream("/proc/self/io") >> name >> bytes;
  EXPECT_EQ(name, "rchar:");
  return bytes;
}

TEST_F(BackedUp, AFileThatManyShareIsVerifiedOnceAndItsDamageIsToldOfEach) {
  constexpr int kBackups = 6;
  const auto cost_of_verifying = [&] {
    const int64_t before = BytesRead();
    EXPECT_THAT(VerifyBackups(backups_).faults, testing::IsEmpty());
    return BytesRead() - before;
  };
  const std::filesystem::path file = LargestFile(backups_, ".sst");
  const int64_t cost_of_one = cost_of_verifying();
  ASSERT_GE(cost_of_one, file_size(file));
  for (int more = 1; more < kBackups; ++more) database_->Backup(backups_);
  EXPECT_LT(cost_of_verifying(), cost_of_one + file_size(file));
  Damage(file);
  EXPECT_THAT(VerifyBackups(backups_).faults,
              testing::AllOf(testing::SizeIs(kBackups), testing::Each(HasSubstr(file.filename()))));
}

TEST_F(BackedUp, OnlyTheSameDatabaseOrItsRestoredSelfAddsToThem) {
  const Error error =
      ErrorOf([&] { Database::Open(directory_ / "other")->Backup(backups_, {.keep = 1}); });
  EXPECT_THAT(error.what(), HasSubstr("another database"));
  EXPECT_EQ(RowsIn({}), 20'000);
  RestoreBackup(backups_, directory_ / "restored");
  EXPECT_EQ(Database::Open(directory_ / "restored")->Backup(backups_, {.keep = 1}).id, 2);
  EXPECT_EQ(RowsIn({}), 20'000);
}

TEST_F(BackedUp, ADirectoryWithoutAnyDoesNotPassForSound) {
  std::filesystem::create_directory(directory_ / "none");
  std::filesystem::copy(backups_ + "/COLONNADE-BACKUPS", directory_ / "none");
  EXPECT_THAT(ErrorOf([&] { VerifyBackups(directory_ / "none"); }).what(), HasSubstr("no backup"));
}

// Runs `work` in a process that ends, as if killed, at its first large write.
void Interrupt(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    const rlimit small_files = {.rlim_cur = 100'000, .rlim_max = 100'000};
    const rlimit no_core = {};
    setrlimit(RLIMIT_FSIZE, &small_files);
    setrlimit(RLIMIT_CORE, &no_core);
    ErrorOf(work);
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ) << status;
}

TEST_F(BackedUp, ARestoreThatWasInterruptedIsNoDatabaseAndCanBeRunAgain) {
  const std::string restored = directory_ / "restored";
  Interrupt([&] { RestoreBackup(backups_, restored); });
  EXPECT_THAT(ErrorOf([&] { Database::Open(restored); }).what(), HasSubstr("run it again"));
  RestoreBackup(backups_, restored);
  EXPECT_EQ(Database::Open(restored)->OpenTable("t")->CountRows(), 20'000);
}

TEST_F(BackedUp, ABackupThatWasInterruptedLeavesTheLastOneSound) {
  const std::string restored = directory_ / "restored";
  RestoreBackup(backups_, restored);
  {
    const std::shared_ptr<Table> table = Database::Open(restored)->OpenTable("t");
    table->Write({{"new", "f", "", "v"}});
    table->Compact();
  }
  std::filesystem::remove(restored + "/store/LOG");  // It would be the first to grow too large.
  Interrupt([&] { Database::Open(restored)->Backup(backups_); });
  ASSERT_TRUE(std::filesystem::exists(backups_ + "/UNFINISHED"));
  EXPECT_THAT(VerifyBackups(backups_).faults, testing::IsEmpty());
  EXPECT_EQ(RowsIn({}), 20'000);
  Database::Open(restored)->Backup(backups_);
  EXPECT_THAT(VerifyBackups(backups_).faults, testing::IsEmpty());
  EXPECT_EQ(RowsIn({}), 20'001);
}

}  // namespace
}  // namespace colonnade::test
