// Builds with different releases of RocksDB must read each other's files. Here two take turns at
// writing a database, and this one reads it after each turn. COLONNADE_OTHER_STORE_WRITER names the
// other build's store_writer, as `./dev test rocksdb` does. Without it this build takes every turn,
// which still checks that its files have the pinned version.

#include "format/interchange.h"

#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "colonnade/database.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

namespace fs = std::filesystem;

constexpr int kRounds = 3;

const char* OtherWriter() { return std::getenv("COLONNADE_OTHER_STORE_WRITER"); }

// Returns the contents of the files in a folder whose names have the text.
std::vector<std::string> ReadFiles(const fs::path& folder, std::string_view text) {
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().filename().string().find(text) == std::string::npos) continue;
    files.push_back(ReadFile(entry.path()));
  }
  return files;
}

// Reads a database in every way, and expects the rows of the rounds up to `round`.
void ExpectWhole(const std::string& path, int round) {
  const std::shared_ptr<Database> database = Database::Open(path);
  EXPECT_THAT(database->VerifyFiles().faults, testing::IsEmpty());
  EXPECT_FALSE(database->TableExists("dropped"));
  const std::shared_ptr<Table> table = database->OpenTable("t");
  for (const char* family : kFamilies) {
    std::vector<std::string> expected;
    for (int number = 0; number < (round + 1) * kRowsPerRound; ++number) {
      const bool is_deleted = number % kRowsPerRound == 0 && number < round * kRowsPerRound;
      if (!is_deleted) expected.push_back(RowOf(number) + ValueOf(number));
      // Unlike a scan, this relies on the bloom filters.
      ASSERT_EQ(table->Get(RowOf(number), family),
                is_deleted ? std::nullopt : std::optional(ValueOf(number)))
          << family << " of " << RowOf(number);
    }
    std::vector<std::string> scanned;
    for (const CellView& cell : table->Scan({.columns = {{family}}})) {
      scanned.push_back(std::string(cell.row).append(cell.value));
    }
    EXPECT_TRUE(scanned == expected) << family;
  }
}

class Interchange : public testing::Test {
 protected:
  // Has one of the builds write a round, the other build first, and returns its wait status.
  int Write(int round, std::vector<std::string> arguments) {
    const fs::path own = fs::read_symlink("/proc/self/exe").replace_filename("store_writer");
    const std::string writer = round % 2 == 0 && OtherWriter() ? OtherWriter() : own.string();
    arguments.insert(arguments.begin(), {writer, data_, std::to_string(round)});
    std::vector<char*> argv;
    argv.reserve(arguments.size() + 1);
    for (std::string& argument : arguments) argv.push_back(argument.data());
    argv.push_back(nullptr);
    pid_t child = 0;
    int status = -1;
    if (posix_spawn(&child, writer.c_str(), nullptr, nullptr, argv.data(), environ) == 0) {
      waitpid(child, &status, 0);
      CheckStoredFiles();
    }
    return status;
  }

  // Reads a copy, so that the next turn finds the files as the last one left them.
  void ExpectCopyWhole(int round) const {
    const TempDirectory copy;
    fs::copy(data_, copy.path(), fs::copy_options::recursive);
    ExpectWhole(copy.path(), round);
  }

  // Two builds with one RocksDB would show nothing.
  void TearDown() override { EXPECT_EQ(releases_.size(), OtherWriter() ? 2 : 1); }

  const TempDirectory directory_;
  const std::string data_ = directory_ / "data";
  const std::string store_ = data_ + "/store";

 private:
  void CheckStoredFiles() {
    for (const std::string& options : ReadFiles(store_, "OPTIONS-")) {
      const size_t line = options.find("rocksdb_version=");
      if (line == std::string::npos) continue;
      releases_.insert(options.substr(line, options.find('\n', line) - line));
    }
    int ingested = 0;
    for (const std::string& file : ReadFiles(store_, ".sst")) {
      // A footer is a checksum's type, 40 bytes of offsets, a version and a magic number. A kill
      // may leave a file without one.
      if (!file.ends_with("\xf7\xcf\xf4\x85\xb7\x41\xe2\x88")) continue;
      constexpr char kXxh3 = 4;
      EXPECT_EQ(file[file.size() - 53], kXxh3);
      EXPECT_EQ(file[file.size() - 12], 5);
      ingested += file.find("external_sst_file") != std::string::npos ? 1 : 0;
    }
    EXPECT_GE(ingested, std::ssize(kFamilies));
  }

  std::set<std::string> releases_;
};

TEST_F(Interchange, ADatabaseThatWasClosedOpensWhole) {
  for (int round = 0; round < kRounds; ++round) {
    ASSERT_EQ(Write(round, {"close"}), 0);
    ExpectCopyWhole(round);
  }
}

TEST_F(Interchange, ADatabaseThatWasKilledOpensWithTheCommitsInItsLog) {
  for (int round = 0; round < kRounds; ++round) {
    const int status = Write(round, {"kill"});
    ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) << status;
    const std::string last_row = RowOf((round + 1) * kRowsPerRound - 1);
    ASSERT_THAT(ReadFiles(store_, ".log"), testing::Contains(testing::HasSubstr(last_row)));
    ExpectCopyWhole(round);
  }
}

TEST_F(Interchange, BackupsInOneDirectoryEachRestoreWhole) {
  const std::string backups = directory_ / "backups";
  for (int round = 0; round < kRounds; ++round) ASSERT_EQ(Write(round, {"close", backups}), 0);
  EXPECT_THAT(VerifyBackups(backups).faults, testing::IsEmpty());
  for (int round = 0; round < kRounds; ++round) {
    const TempDirectory restored;
    RestoreBackup(backups, restored.path(), round + 1);
    ExpectWhole(restored.path(), round);
  }
}

}  // namespace
}  // namespace colonnade::test
