#include <gmock/gmock.h>

#include <filesystem>

#include "colonnade/database.h"
#include "support/errors.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

TEST(Directory, ThatIsInUseIsRefusedUntilItsLastHandleIsGone) {
  const TempDirectory directory;
  auto table = Database::Open(directory.path())->CreateTable("t", {.families = {{"f"}}});
  EXPECT_ERROR(Code::kInUse, Database::Open(directory.path()));
  table->Write({{"r", "f", "", "v"}});
  table.reset();
  EXPECT_EQ(Database::Open(directory.path())->OpenTable("t")->Get("r", "f"), "v");
}

TEST(Directory, ThatHoldsSomethingElseIsLeftAsItWas) {
  const TempDirectory directory;
  WriteFile(directory / "notes.txt", "mine");
  EXPECT_ERROR(Code::kNotADatabase, Database::Open(directory.path()));
  EXPECT_ERROR(Code::kNotADatabase, Database::Open(directory / "notes.txt"));
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(directory.path())), 1);
  EXPECT_EQ(ReadFile(directory / "notes.txt"), "mine");
}

TEST(Directory, ThatIsOnlyEverReadGathersNoLogs) {
  const TempDirectory directory;
  for (int start = 0; start < 40; ++start) Database::Open(directory.path());
  EXPECT_LT(std::ranges::distance(std::filesystem::directory_iterator(directory / "store")), 30);
}

TEST(Directory, KeepsTheNewestOfRocksDbsMessagesInTwoFilesOfOneMebibyte) {
  constexpr size_t kLimit = 1 << 20;
  const TempDirectory directory;
  const std::string log = directory / "store/LOG";
  Database::Open(directory.path());
  EXPECT_THAT(ReadFile(log), testing::HasSubstr("RocksDB version"));
  for (const char filler : {'#', '~'}) {
    WriteFile(log, std::string(kLimit - 1000, filler));
    Database::Open(directory.path());
    EXPECT_THAT(ReadFile(log), testing::HasSubstr("Shutdown complete"));
    EXPECT_LT(ReadFile(log).size(), kLimit / 2);
    EXPECT_EQ(ReadFile(log + ".old").front(), filler);
    EXPECT_LE(ReadFile(log + ".old").size(), kLimit);
  }
}

TEST(Directory, WhoseFileOfMessagesCannotBeWrittenWorksAndCountsThem) {
  const TempDirectory directory;
  const std::string log = directory / "store/LOG";
  Database::Open(directory.path());
  std::filesystem::remove(log);
  std::filesystem::create_directory(log);
  const auto table = Database::Open(directory.path())->CreateTable("t", {.families = {{"f"}}});
  table->Write({{"r", "f", "", "v"}});
  std::filesystem::remove(log);
  table->Compact();
  EXPECT_THAT(ReadFile(log), testing::HasSubstr("messages could not be written"));
  EXPECT_EQ(table->Get("r", "f"), "v");
}

TEST(Directory, OfANewerFormatIsRefusedByName) {
  const TempDirectory directory;
  WriteFile(directory / "COLONNADE", "Colonnade format 99\n");
  const Error error = ErrorOf([&] { Database::Open(directory.path()); });
  EXPECT_EQ(error.code(), Code::kNewerFormat);
  EXPECT_NE(error.detail().find("99"), std::string::npos);
}

TEST(Location, ThatCannotWorkIsRefused) {
  const TempDirectory directory;
  EXPECT_ERROR(Code::kInvalidArgument, Database::Open(""));
  EXPECT_ERROR(Code::kInvalidArgument, Database::Open("gopher://x"));
  EXPECT_ERROR(Code::kInvalidArgument, Database::Open("thrift://no-port"));
  EXPECT_ERROR(Code::kInvalidArgument, Database::Open(directory.path(), {.memory_bytes = 256}));
}

}  // namespace
}  // namespace colonnade::test
