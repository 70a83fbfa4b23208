#include <fmt/core.h>

#include <filesystem>
#include <random>

#include "hql/session_test.h"
#include "support/seed.h"

namespace colonnade::test {
namespace {

using namespace std::string_literals;
namespace fs = std::filesystem;

// Joins pieces that mean something to a format or a loader, and now and then any byte.
std::string AwkwardText(std::mt19937_64& random, size_t least_pieces) {
  static const std::string pieces[] = {
      "\\", "\\n", "\\N", "\n",   "\r",         "\t",         "\0"s,      ",",        ":",
      " ",  "#",   "\"",  "NULL", "DELETE_ROW", "DELETE ROW", "\xff\xff", "\x1f\x8b", "é"};
  std::string text;
  for (size_t count = least_pieces + random() % 4; count > 0; --count) {
    text += random() % 3 == 0 ? std::string(1, static_cast<char>(random()))
                              : pieces[random() % std::size(pieces)];
  }
  return text;
}

class Export : public SessionTest {
 protected:
  // Fills the table t with up to three versions of each of some awkward columns.
  void Fill() {
    setenv("TZ", "Europe/Berlin", 1);
    constexpr Timestamp kHour = 3'600'000'000'000;
    constexpr Timestamp kFirstHalfPastTwo = 1'761'438'600'000'000'000;  // On 2025-10-26.
    constexpr Timestamp kBeforeZones = -3'000'000'000'000'000'007;
    CreateTable({.families = {{"f"}, {"a-b_, \t\\"}, {"first", {.oldest_first = true}}}});
    const Schema schema = table().GetSchema();
    std::mt19937_64 random(TestSeed());
    std::vector<Cell> cells = {{"comma", "f", "", "Lee, Bo", 1},
                               {"comma", "f", "q", "x,DELETE_ROW", 1}};
    for (int column = 0; column < 40; ++column) {
      const std::string row = AwkwardText(random, 1);
      const std::string qualifier = AwkwardText(random, 0);
      const std::string& family = schema.families[random() % schema.families.size()].name;
      for (const Timestamp time : {kBeforeZones, kFirstHalfPastTwo, kFirstHalfPastTwo + kHour}) {
        if (random() % 4 != 0)
          cells.push_back({row, family, qualifier, AwkwardText(random, 0), time});
      }
    }
    std::vector<CellView> views;
    for (const Cell& cell : cells) views.push_back(cell.view());
    table().Write(views);
  }

  // Returns the table's cells as lines of text, in their order.
  std::vector<std::string> CellsOf(std::string_view name, bool with_timestamps) {
    std::vector<std::string> lines;
    hql::Result result = session().Execute(fmt::format("SELECT CELLS * FROM {}", name));
    for (const CellView& cell : *result.cells) {
      lines.push_back(fmt::format("{} {} {} {} {}", cell.row.size(), cell.qualifier.size(),
                                  with_timestamps ? cell.timestamp : 0, cell.family,
                                  fmt::format("{}{}{}", cell.row, cell.qualifier, cell.value)));
    }
    return lines;
  }

  // Exports t, and expects a load of the file to give the same cells.
  void ExpectRoundTrip(std::string_view statement, bool has_timestamps, char separator,
                       std::string_view file) {
    SCOPED_TRACE(fmt::format("{} FS={:#x} {}", statement, separator, file));
    Run(fmt::format("{} FS='{}' INTO FILE '{}'", statement, separator, file));
    Run("CREATE TABLE u LIKE t");
    Run(fmt::format("LOAD DATA INFILE FS='{}' '{}' INTO TABLE u", separator, file));
    const std::vector<std::string> expected = CellsOf("t", has_timestamps);
    ASSERT_GT(expected.size(), 40);
    EXPECT_EQ(CellsOf("u", has_timestamps), expected);
    Run("DROP TABLE u");
  }
};
AT_EVERY_LOCATION(Export);

constexpr std::pair<std::string_view, bool> kExports[] = {
    {"DUMP TABLE t", true},
    {"SELECT * FROM t DISPLAY_TIMESTAMPS", true},
    {"SELECT * FROM t DISPLAY_TIMESTAMPS DISPLAY_REVISIONS", true},
    {"DUMP TABLE t NO_TIMESTAMPS", false},
    {"SELECT CELLS * FROM t", false}};

TEST_P(Export, EveryStatementLoadsBackAsTheSameCells) {
  Fill();
  for (const auto& [statement, has_timestamps] : kExports) {
    ExpectRoundTrip(statement, has_timestamps, '\t', "out");
    ExpectRoundTrip(statement, has_timestamps, ',', "out.gz");
  }
}

TEST_P(Export, EverySeparatorLoadsBackAsTheSameCellsOrIsRefused) {
  Fill();
  for (const char separator : " !\"#$%&()*+,-./:;<=>?@[]^_`{|}~\x01\x7f\xfe\0"s) {
    ExpectRoundTrip("SELECT * FROM t DISPLAY_TIMESTAMPS", true, separator, "out");
  }
  for (const char separator : "n0Z\r\n"s) {
    EXPECT_ERROR(Code::kInvalidArgument, "could not be loaded again",
                 Run(fmt::format("DUMP TABLE t FS='{}' INTO FILE 'out'", separator)));
  }
}

TEST_P(Export, TimestampsLoadBackInAnotherZone) {
  Fill();
  Run("SELECT * FROM t DISPLAY_TIMESTAMPS INTO FILE 'out'");
  Run("CREATE TABLE u LIKE t");
  setenv("TZ", "America/Lima", 1);
  Run("LOAD DATA INFILE 'out' INTO TABLE u");
  EXPECT_EQ(CellsOf("u", true), CellsOf("t", true));
}

TEST_P(Export, ADumpOfEveryByteLoadsBackExactlyUnlessItIsCutShort) {
  CreateTable({.families = {{"f"}}});
  std::string bytes;
  for (int byte = 255; byte > 0; --byte) bytes += static_cast<char>(byte);
  table().Write({{"#" + bytes, "f", bytes, bytes + "\0\\n\r"s, -1},
                 {"NULL", "f", "", "NULL", 0},
                 {"r", "f", "", "\\", 7}});
  for (const char* file : {"dump", "dump.gz"}) {
    Run(fmt::format("DUMP TABLE t INTO FILE '{}'", file));
    Run("CREATE TABLE u LIKE t");
    Run(fmt::format("LOAD DATA INFILE '{}' INTO TABLE u", file));
    EXPECT_EQ(CellsOf("u", true), CellsOf("t", true)) << file;
    Run("DROP TABLE u");
  }
  const std::string packed = ReadFile(files_ / "dump.gz");
  EXPECT_TRUE(packed.starts_with("\x1f\x8b"));
  WriteFile(files_ / "cut.gz", packed.substr(0, packed.size() - 20));
  EXPECT_ERROR(Code::kIoError, "unexpected end of file",
               Run("LOAD DATA INFILE 'cut.gz' INTO TABLE t"));
}

TEST_P(Export, WhatAFileCannotCarryIsReportedAndTheOldFileStays) {
  CreateTable({.families = {{"f"}, {"a:b"}}});
  table().Write({{"a", "f", "", "NULL"}, {"b", "f", "", "x\tDELETE_ROW"}, {"c", "a:b", "", ""}});
  WriteFile(files_ / "out", "old");
  EXPECT_ERROR(Code::kInvalidArgument, "leave out NO_ESCAPE",
               Run("SELECT f FROM t NO_ESCAPE INTO FILE 'out'"));
  EXPECT_ERROR(Code::kInvalidArgument, "would end at its colon",
               Run("DUMP TABLE t INTO FILE 'out'"));
  EXPECT_EQ(ReadFile(files_ / "out"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(files_.path()), {}), 1);

  const std::string warning =
      session().Execute("SELECT ROWS ROW, f FROM t INTO FILE 'out'").warning;
  EXPECT_TRUE(warning.starts_with("1 of the values are empty or NULL")) << warning;
}

TEST_P(Export, AReplacedFileKeepsItsModeAndTheLinksToIt) {
  constexpr fs::perms kMode = fs::perms::owner_read | fs::perms::owner_write;
  WriteFile(files_ / "out", "old");
  fs::permissions(files_ / "out", kMode);
  fs::create_symlink("out", files_ / "link");
  Run("CREATE TABLE t (f)");
  Run("SELECT * FROM t INTO FILE 'link'");
  EXPECT_EQ(ReadFile(files_ / "out"), "#row\tcolumn\tvalue\n");
  EXPECT_EQ(fs::status(files_ / "out").permissions(), kMode);
  EXPECT_TRUE(fs::is_symlink(files_ / "link"));
}

}  // namespace
}  // namespace colonnade::test
