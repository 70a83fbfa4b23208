#include <gtest/gtest.h>

#include "colonnade/database.h"
#include "colonnade/hql.h"
#include "engine/rocksdb/rocksdb_engine.h"
#include "model/ordered_bytes.h"
#include "support/cells.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

// If this fails, the format has changed: it needs a new version, and a migration.
TEST(Format, Version1StoresTheBytesThatItsManualGives) {
  const TempDirectory directory;
  const Options options{.memory_bytes = kMinMemoryBytes, .clock = [] { return 9; }};
  Database::Open(directory.path(), options)
      ->CreateTable("t", {.families = {{"all", {}, "", true},
                                       {"one", {.max_versions = 1}},
                                       {"sum", {.counter = true}}}})
      ->Write({{"r", "all", "q", "x", 5},
               {"r", "one", {"\0", 1}, "y"},
               {"r", "sum", "", "=7"},
               DeleteRow("s", kCommitTimestamp)});
  EXPECT_EQ(ReadFile(directory / "COLONNADE"), "Colonnade format 1\n");

  const std::unique_ptr<Engine> engine = OpenRocksDbEngine(directory.path(), options);
  const std::unique_ptr<SpaceReader> reader = engine->TakeSnapshot();
  std::string stored;
  for (uint32_t space = kFirstFreeSpaceId; space < 6; ++space) {
    for (auto entry = reader->NewCursor({space}, {}); entry->valid(); entry->Next()) {
      stored += std::to_string(space) + " " + Escaped(entry->key()) + "=" +
                Escaped(entry->value()) + "\n";
    }
  }
  EXPECT_EQ(stored,
            R"(2 s\x00\x00\x00\x00\x7f\xff\xff\xff\xff\xff\xff\xf3=\x80\x00\x00\x00\x00\x00\x00\x0c
3 r\x00\x01q\x00\x7f\xff\xff\xff\xff\xff\xff\xfa=\x01\x80\x00\x00\x00\x00\x00\x00\x09x
3 r\x00\x02\x01\x01\x00=\x00\x80\x00\x00\x00\x00\x00\x00\x0ay
3 r\x00\x03\x00=\x00\x80\x00\x00\x00\x00\x00\x00\x0b\x80\x00\x00\x00\x00\x00\x00\x07\x80\x00\x00\x00\x00\x00\x00\x0b
4 x\x00r\x00q\x00\x80\x00\x00\x00\x00\x00\x00\x05=
)");
}

TEST(Format, Version2EncodesKeysAsItsManualGives) {
  const TempDirectory directory;
  const Options options{.memory_bytes = kMinMemoryBytes, .clock = [] { return 9; }};
  {
    hql::Session session(Database::Open(directory.path(), options));
    session.Execute(
        "CREATE TABLE t (s TEXT, i INTEGER, d DOUBLE, day DATE, v DOUBLE, PRIMARY KEY (s, i, d, "
        "day))");
    session.Execute("INSERT INTO t VALUES ('a', -2, 1, '1970-01-04', '-inf')");
  }
  const std::unique_ptr<Engine> engine = OpenRocksDbEngine(directory.path(), options);
  const std::unique_ptr<SpaceReader> reader = engine->TakeSnapshot();
  std::string values;
  for (auto entry = reader->NewCursor({kFirstFreeSpaceId + 1}, {}); entry->valid(); entry->Next()) {
    std::string_view key = entry->key();
    std::string scratch;
    EXPECT_EQ(Escaped(ConsumePart(key, scratch)),
              R"(a\x00\x7f\xff\xff\xff\xff\xff\xff\xfe\xbf\xf0\x00\x00\x00\x00\x00\x00)"
              R"(\x80\x00\x00\x00\x00\x00\x00\x03)");
    EXPECT_EQ(Escaped(key), R"(\x00)");
    values += Escaped(entry->value().substr(sizeof(Timestamp)));
  }
  // The key's cells are written last.
  EXPECT_EQ(
      values,
      R"(\x01\x01\x01a\x02\x02\x02-2\x03\x03\x031.0\x04\x04\x0a1970-01-04\x05\x00\x06-1e999)");
}

TEST(Format, IsRaisedByTheFirstTypedTableAndFollowsItIntoBackups) {
  const TempDirectory directory;
  const std::shared_ptr<Database> db = Database::Open(directory / "data");
  db->Backup(directory / "backups");
  EXPECT_EQ(ReadFile(directory / "backups/COLONNADE-BACKUPS"), "Colonnade format 1\n");
  hql::Session(db).Execute("CREATE TABLE t (n INTEGER)");
  db->Backup(directory / "backups");
  RestoreBackup(directory / "backups", directory / "restored");
  for (const char* marker : {"data/COLONNADE", "backups/COLONNADE-BACKUPS", "restored/COLONNADE"})
    EXPECT_EQ(ReadFile(directory / marker), "Colonnade format 2\n") << marker;
}

}  // namespace
}  // namespace colonnade::test
