// Harms each file of a store and of a backup in each way. The outcome must be every acknowledged
// row, or an error that names the file.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <set>

#include "colonnade/cell_batch.h"
#include "colonnade/database.h"
#include "faults/damage.h"
#include "support/errors.h"

namespace colonnade::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr int kRuns = 4;
constexpr int kRowsPerRun = 600;
constexpr int kLoggedRows = 40;
constexpr int kRows = kRuns * kRowsPerRun + kLoggedRows;

Options SmallOptions() {
  return {.memory_bytes = kMinMemoryBytes, .bulk_commit_bytes = 16 << 10, .sweep_interval = {}};
}

std::string RowOf(int number) { return fmt::format("row{:05}", number); }
std::string ValueOf(int number) { return fmt::format("{:032x}", std::hash<double>()(number + 1)); }

struct Harm {
  const char* name;
  std::function<void(const fs::path& file, size_t size)> apply;
  bool cuts = false;
};

void Zero(const fs::path& file, size_t from, size_t size) {
  WriteFile(file, ReadFile(file).substr(0, from).append(size - from, '\0'));
}

// In a table file, the first block is at the start and the last one with data near the middle of
// the rest, and its end has the index and the footer. In a log, byte 4 is a length and 6 a type.
const std::vector<Harm>& Harms() {
  static const std::vector<Harm> harms = {
      {"a bit in the first length", [](auto& file, size_t size) { Damage(file, 4 % size); }},
      {"a bit in the first type", [](auto& file, size_t size) { Damage(file, 6 % size); }},
      {"a bit near the start", [](auto& file, size_t size) { Damage(file, 100 % size); }},
      {"a bit in the middle", [](auto& file, size_t size) { Damage(file, size / 2); }},
      {"a bit late", [](auto& file, size_t size) { Damage(file, size / 5 * 4); }},
      {"a bit near the end", [](auto& file, size_t size) { Damage(file, size - 1 - size / 50); }},
      {"a bit in the last byte", [](auto& file, size_t size) { Damage(file, size - 1); }},
      {"cut by a byte", [](auto& file, size_t size) { fs::resize_file(file, size - 1); }, true},
      {"cut in half", [](auto& file, size_t size) { fs::resize_file(file, size / 2); }, true},
      {"cut to nothing", [](auto& file, size_t /*size*/) { fs::resize_file(file, 0); }, true},
      {"zeroed", [](auto& file, size_t size) { Zero(file, 0, size); }},
      {"half zeroed", [](auto& file, size_t size) { Zero(file, size / 2, size); }},
      {"removed", [](auto& file, size_t /*size*/) { fs::remove(file); }},
  };
  return harms;
}

// Returns paths relative to the directory.
std::set<fs::path> FilesIn(const fs::path& directory, std::string_view extension = {}) {
  std::set<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
    if (entry.is_regular_file() && (extension.empty() || entry.path().extension() == extension)) {
      files.insert(entry.path().lexically_relative(directory));
    }
  }
  return files;
}

// Each of these reads every row in another way.
const std::vector<std::function<int64_t(Table&)>>& Reads() {
  static const auto count = [](Table& table, const ScanSpec& spec) {
    int64_t right = 0;
    for (const CellView& cell : table.Scan(spec)) {
      right += cell.value == ValueOf(std::stoi(std::string(cell.row.substr(3)))) ? 1 : 0;
    }
    return right;
  };
  static const std::vector<std::function<int64_t(Table&)>> reads = {
      [](Table& table) { return count(table, {.columns = {{"f"}}}); },
      [](Table& table) { return count(table, {.columns = {{"f"}}, .reverse = true}); },
      [](Table& table) { return count(table, {.columns = {{"z"}}}); },
      [](Table& table) { return table.CountRows(); },
  };
  return reads;
}

class Harmed : public testing::Test {
 protected:
  // Runs of rising keys are ingested side by side, so one level has several files. The last rows
  // are only in the log, and one group has a column family of its own.
  Harmed() {
    const auto database = Database::Open(directory_ / "closed", SmallOptions());
    const auto table = database->CreateTable(
        "t", {.families = {{"f"}, {"z", {}, "other"}},
              .groups = {{"default", {.block_size = 2048}}, {"other", {.compressor = "zlib"}}}});
    // RocksDB rewrites the first file that is ingested after a read, which would count as removed.
    database->CreateTable("first", {.families = {{"f"}}})
        ->Write({{"r", "f", "", std::string(SmallOptions().bulk_commit_bytes, 'v')}});
    database->DropTable("first");
    for (int number = 0; number < kRows;) {
      const int end = number + (number < kRuns * kRowsPerRun ? kRowsPerRun : 1);
      CellBatch cells;
      for (; number < end; ++number) {
        for (const char* family : {"f", "z"}) {
          cells.push_back({RowOf(number), family, "", ValueOf(number)});
        }
      }
      table->Write(cells);
      // The newest backup has more than the one before, so falling back would lose rows.
      if (number == kRuns * kRowsPerRun) database->Backup(directory_ / "backups");
    }
    database->Backup(directory_ / "backups");
    CopyAsIfKilled(directory_ / "closed", directory_ / "killed");
  }

  // Calls `check` with a copy of the folder, for each harm of each file.
  void ForEachHarm(const std::string& folder,
                   const std::function<void(const fs::path& copy, const fs::path& file,
                                            const Harm& harm)>& check) const {
    const std::set<fs::path> files = FilesIn(directory_ / folder);
    ASSERT_GE(FilesIn(directory_ / folder, ".sst").size(), 2 * kRuns);
    for (const fs::path& file : files) {
      const size_t size = fs::file_size(directory_ / folder / file);
      for (const Harm& harm : Harms()) {
        if (size == 0 && harm.name != std::string_view("removed")) continue;
        SCOPED_TRACE(fmt::format("{}: {}", file.string(), harm.name));
        const TempDirectory copy;
        fs::copy(directory_ / folder, copy.path(), fs::copy_options::recursive);
        harm.apply(copy.path() / file, size);
        check(copy.path(), file, harm);
        if (HasFailure()) return;
      }
    }
  }

  // Returns whether it was an error.
  static bool ExpectAllRowsOrItsName(const fs::path& file, const std::function<int64_t()>& read) {
    const Error error = ErrorOf([&] { EXPECT_EQ(read(), kRows); });
    if (error.code() == Code::kOk) return false;
    EXPECT_THAT(error.what(), HasSubstr(file.filename()));
    return true;
  }

  void HarmStore(const std::string& folder) const {
    int errors = 0;
    ForEachHarm(folder, [&](const fs::path& copy, const fs::path& file, const Harm& harm) {
      // A power cut leaves the same, so this is the one harm that cannot be noticed.
      if (file.extension() == ".log" && harm.cuts && folder == "killed") return;
      std::set<fs::path> table_files = FilesIn(copy, ".sst");
      std::shared_ptr<Table> table;
      const Error refusal =
          ErrorOf([&] { table = Database::Open(copy, SmallOptions())->OpenTable("t"); });
      if (!table) {
        EXPECT_THAT(refusal.what(), HasSubstr(file.filename()));
      }
      bool has_failed = !table;
      // The oldest file has only the catalog, and any store that opens may compact it.
      if (table) table_files.erase(table_files.begin());
      for (size_t way = 0; table && way < Reads().size(); ++way) {
        has_failed |= ExpectAllRowsOrItsName(file, [&] { return Reads()[way](*table); });
      }
      table.reset();
      EXPECT_THAT(FilesIn(copy, ".sst"), testing::IsSupersetOf(table_files));
      errors += has_failed ? 1 : 0;
    });
    EXPECT_GT(errors, 2 * kRuns * std::ssize(Harms()) / 2);
  }

  const TempDirectory directory_;
};

TEST_F(Harmed, AClosedStoreGivesEveryRowOrNamesTheFile) { HarmStore("closed"); }

TEST_F(Harmed, AKilledStoreGivesEveryRowOrNamesTheFile) { HarmStore("killed"); }

TEST_F(Harmed, ABackupGivesEveryRowOrNamesTheFile) {
  int errors = 0;
  ForEachHarm("backups", [&](const fs::path& copy, const fs::path& file, const Harm& /*harm*/) {
    const TempDirectory restored;
    const Error error = ErrorOf([&] {
      RestoreBackup(copy, restored.path());
      EXPECT_EQ(Reads()[0](*Database::Open(restored.path(), SmallOptions())->OpenTable("t")),
                kRows);
    });
    if (error.code() == Code::kOk) return;
    ++errors;
    EXPECT_THAT(error.what(), HasSubstr(file.parent_path() == "meta" ? file : file.filename()));
    EXPECT_TRUE(fs::is_empty(restored.path()));
    std::vector<std::string> faults;
    const Error refusal = ErrorOf([&] { faults = VerifyBackups(copy).faults; });
    if (refusal.code() != Code::kOk) faults = {refusal.what()};
    EXPECT_THAT(faults, testing::Contains(HasSubstr(file.filename())));
  });
  EXPECT_GT(errors, 2 * kRuns * std::ssize(Harms()));
}

TEST_F(Harmed, AListOfABackupsFilesIsNamedWhicheverByteIsDamagedAndSparesTheOlderBackup) {
  const std::string backups = directory_ / "backups";
  const fs::path list = backups + "/meta/2";
  int errors = 0;
  for (size_t offset = 0; offset < fs::file_size(list); ++offset) {
    Damage(list, offset);
    const std::vector<std::string> faults = VerifyBackups(backups).faults;
    ASSERT_THAT(faults, testing::Each(HasSubstr("meta/2"))) << offset;
    errors += faults.empty() ? 0 : 1;
    Damage(list, offset);
  }
  EXPECT_GT(errors, fs::file_size(list) / 4 * 3);  // The rest is its time and its owner.
}

TEST_F(Harmed, ATableFileIsNeitherRewrittenNorCompactedIntoFewerRows) {
  for (const fs::path& file : FilesIn(directory_ / "closed", ".sst")) {
    const TempDirectory copy;
    fs::copy(directory_ / "closed", copy.path(), fs::copy_options::recursive);
    Damage(copy.path() / file, 100);
    const std::vector<std::function<void(Table&)>> changes = {
        [](Table& table) {
          Schema schema = table.GetSchema();
          for (Family& family : schema.families) family.options.max_versions = 1;
          table.Alter(schema);
        },
        [](Table& table) { table.Compact(); }};
    for (const auto& change : changes) {
      EXPECT_THAT(ErrorOf([&] {
                    change(*Database::Open(copy.path(), SmallOptions())->OpenTable("t"));
                  }).what(),
                  testing::AnyOf(HasSubstr(file.filename()), HasSubstr("nothing was thrown")));
    }
    // With the file mended, every row must be there again.
    if (fs::exists(copy.path() / file)) Damage(copy.path() / file, 100);
    const auto table = Database::Open(copy.path(), SmallOptions())->OpenTable("t");
    for (const auto& read : Reads()) EXPECT_EQ(read(*table), kRows) << file;
  }
}

// A start opens only the first 16 files, and leaves the others to the reads that come to them.
TEST(HarmedFooter, OfAFileThatIsOpenedLateIsNamedWhicheverByteIsDamaged) {
  constexpr int kFiles = 20;
  const TempDirectory directory;
  {
    const auto table =
        Database::Open(directory.path(), SmallOptions())->CreateTable("t", {.families = {{"f"}}});
    const std::string value(SmallOptions().bulk_commit_bytes, 'v');
    for (int row = 0; row < kFiles; ++row) table->Write({{RowOf(row), "f", "", value}});
  }
  const std::set<fs::path> files = FilesIn(directory.path(), ".sst");
  const fs::path file = directory.path() / *std::prev(files.end(), 3);
  int errors = 0;
  constexpr size_t kFooterBytes = 53;
  for (size_t offset = file_size(file) - kFooterBytes; offset < file_size(file); ++offset) {
    Damage(file, offset);
    const Error error = ErrorOf([&] {
      EXPECT_EQ(Database::Open(directory.path(), SmallOptions())->OpenTable("t")->CountRows(),
                kFiles);
    });
    Damage(file, offset);
    if (error.code() == Code::kOk) continue;
    ++errors;
    EXPECT_THAT(error.what(), HasSubstr(file.filename())) << offset;
  }
  EXPECT_GT(errors, 12);  // Most of a footer is padding.
}

TEST_F(Harmed, AStoreThatIsRemovedIsNotTakenForANewOne) {
  fs::remove_all(directory_ / "closed/store");
  const Error error = ErrorOf([&] { Database::Open(directory_ / "closed"); });
  EXPECT_EQ(error.code(), Code::kCorruption);
  EXPECT_THAT(error.what(), HasSubstr("closed/store is missing"));
}

TEST_F(Harmed, AManifestThatHasLostWholeRecordsIsNamed) {
  const fs::path manifest = LargestFile(directory_ / "killed", "MANIFEST");
  const std::string sound = ReadFile(manifest);
  const std::set<fs::path> table_files = FilesIn(directory_ / "killed", ".sst");
  for (size_t size = 0; size < sound.size(); ++size) {
    WriteFile(manifest, sound.substr(0, size));
    ASSERT_THAT(ErrorOf([&] { Database::Open(directory_ / "killed", SmallOptions()); }).what(),
                HasSubstr(manifest.filename()))
        << size;
  }
  EXPECT_EQ(FilesIn(directory_ / "killed", ".sst"), table_files);
}

}  // namespace
}  // namespace colonnade::test
