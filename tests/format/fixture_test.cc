// version1/ holds a database and a backup of it, as the first release wrote them. Every later one
// must read them, so neither they nor the answers here ever change. version2/ has the same, and
// what format 2 adds. For a new format, add a folder: COLONNADE_WRITE_FIXTURE=DIR has this test
// write one.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "colonnade/avro/codec.h"
#include "colonnade/hql.h"
#include "colonnade/objects.h"
#include "engine/rocksdb/rocksdb_engine.h"
#include "model/ordered_bytes.h"
#include "support/cells.h"
#include "support/errors.h"
#include "support/printed.h"
#include "support/temp_directory.h"
#include "table/cells/pending_erases.h"

namespace colonnade::test {
namespace {

namespace fs = std::filesystem;

constexpr Timestamp kSecond = 1'000'000'000;
constexpr Timestamp kFuture = 5000 * kSecond;

Options At(Timestamp now) {
  return {.memory_bytes = kMinMemoryBytes, .sweep_interval = {}, .clock = [now] { return now; }};
}

// A large delete that a crash has cut short.
void WritePendingErase(const std::string& directory) {
  Database::Open(directory, At(100))
      ->CreateTable("erasing", {.families = {{"f", {.max_versions = 1}}}})
      ->Write({{"gone", "f", "", "1"}, {"kept", "f", "", "2"}});
  const PendingErase erase{EncodePart("gone"), 200, 200};
  OpenRocksDbEngine(directory, At(200))
      ->Transact({}, Durability::kDurable, [&](EngineTransaction& txn) {
        txn.Put({kFirstFreeSpaceId}, erase.Key(), erase.Value());
      });
}

void WriteCells(const std::shared_ptr<Database>& db) {
  hql::Session session(db);
  for (const char* statement :
       {"CREATE NAMESPACE a", "CREATE NAMESPACE 'a/empty'", "USE a",
        "CREATE TABLE t (all, one MAX_VERSIONS 1, two MAX_VERSIONS 2, first TIME_ORDER DESC, "
        "brief TTL 60, n COUNTER, old, INDEX all, QUALIFIER INDEX all, "
        "ACCESS GROUP z (one) COMPRESSOR 'zlib' BLOCKSIZE 4096 BLOOMFILTER 'rows+cols', "
        "ACCESS GROUP s (two) COMPRESSOR 'snappy' IN_MEMORY, ACCESS GROUP b (first) COMPRESSOR "
        "'bmz', "
        "ACCESS GROUP p (brief) COMPRESSOR 'none' BLOOMFILTER 'none')",
        "CREATE INDEX sorted ON t (one, all:q NUMERIC) ORDER BY n DESC INCLUDE (two)",
        "CREATE INDEX every ON t () ORDER BY one", "CREATE SUFFIX INDEX ending ON t (one)",
        "INSERT INTO t VALUES ('r', 'old', 'dropped')", "ALTER TABLE t DROP (old)"}) {
    session.Execute(statement);
  }
  const std::shared_ptr<Table> table = db->OpenTable("a/t");
  table->Write({{"r", "all", "q", "-2.5", 1},
                {"r", "one", "", "text", 2},
                {"r", "two", "", "1", 3},
                {"r", "two", "", "2", 4},
                {"r", "two", "", "3", 5},
                {"r", "first", "", "1", 6},
                {"r", "first", "", "2", 7},
                {"r", "brief", "", "1", 8},
                {"r", "n", "", "=7", 9}});
  table->Write({DeleteRow("s", 20),
                DeleteFamily("t", "all", 21),
                DeleteColumn("t", "one", "q", 22),
                DeleteVersion("t", "two", "", 23),
                {{"u\0\1", 3}, "all", "\xff", {"\0", 1}, kFuture}});
  table->Compact(Compaction::kFlush);
  table->Write({{"r", "n", "", "+1", 10}});  // The backup has this one in its log.
}

std::string ItemSchema(std::string_view number, std::string_view more) {
  return fmt::format(R"({{"type": "record", "name": "Item", "fields": [
      {{"name": "count", "type": "{}"}}, {{"name": "note", "type": ["null", "string", "double"]}},
      {{"name": "tags", "type": {{"type": "map", "values": "boolean"}}}},
      {{"name": "parts", "type": {{"type": "array", "items": "int"}}}},
      {{"name": "inner", "type": {{"type": "record", "name": "Inner", "fields": [{{"name": "x", "type": "bytes"}}]}}}}{}]}})",
                     number, more);
}

void WriteObjects(const std::shared_ptr<Database>& db) {
  objects::Store store =
      objects::Store::Define(db, "a/items", {avro::Schema::Parse(ItemSchema("int", ""))});
  avro::Record item(avro::DecodeJson(
      store.schema().root(),
      R"({"count": 3, "note": 1.5, "tags": {"k": true}, "parts": [4, 5], "inner": {"x": "y"}})"));
  item.MarkDirty();
  store.Put(-7, item);
  store.Close();
  objects::Store::Define(db, "a/items",
                         {avro::Schema::Parse(ItemSchema(
                             "long", R"(, {"name": "added", "type": "int", "default": 9})"))});
}

// Packs, a cell that overrides one, types on families, and a change stream.
void WriteTypedRows(const std::shared_ptr<Database>& db) {
  for (const char* statement :
       {"CREATE TABLE typed (s TEXT, i INTEGER, y BYTES, d DOUBLE, m DECIMAL(10, 2), b BOOLEAN, "
        "day DATE, "
        "at TIMESTAMP, z TIMESTAMPTZ, PRIMARY KEY (s, i), UNIQUE (m)) CHANGE_STREAM 7 DAYS",
        "INSERT INTO typed VALUES ('a', -1, X'6869', 0.5, 12.3, TRUE, '2026-01-31', '2026-01-31 "
        "12:00:00', "
        "'2026-01-31 12:00:00+01:00'), ('b', 2, NULL, 7, NULL, FALSE, NULL, NULL, NULL)",
        "COMPACT TYPE = MINOR TABLE typed", "UPDATE typed SET d = -8 WHERE s = 'b'",
        "CREATE TABLE families (n, note) MAX_VERSIONS 1",
        "ALTER TABLE families ALTER COLUMN n TYPE INTEGER",
        "INSERT INTO families VALUES ('r', 'n', '7'), ('r', 'note', 'packed')",
        "COMPACT TABLE families"}) {
    Printed(db, statement);
  }
}

void ExpectTypedRows(const std::string& directory) {
  const std::shared_ptr<Database> db = Database::Open(directory, At(2 * kSecond));
  EXPECT_EQ(Printed(db, "SELECT s, i, y = X'6869', d, m, b, day, at, z FROM typed WHERE m = 12.3"),
            "a\t-1\ttrue\t0.5\t12.30\ttrue\t2026-01-31\t2026-01-31 12:00:00\t2026-01-31 "
            "11:00:00+00:00\n");
  EXPECT_EQ(Printed(db, "SELECT d = -8, b FROM typed WHERE s = 'b' AND i = 2"), "true\tfalse\n");
  EXPECT_EQ(Printed(db, "VERIFY INDICES typed"), "ok\n");
  EXPECT_EQ(Printed(db, "SELECT n + 1, note FROM families"), "8\tpacked\n");
  const std::vector<Change> changes = db->OpenTable("typed")->ReadChanges({}).changes;
  ASSERT_EQ(changes.size(), 3);
  EXPECT_EQ(Show(changes[2].before) + " " + Show(changes[2].after), "b|2/d=7.0 b|2/d=-8.0");
}

void WriteFixture(const fs::path& fixture) {
  WritePendingErase(fixture / "data");
  const std::shared_ptr<Database> db = Database::Open(fixture / "data", At(kSecond));
  WriteCells(db);
  WriteObjects(db);
  WriteTypedRows(db);
  db->SetReadOnly(true);
  db->Backup(fixture / "backups");
}

std::string Lines(const std::shared_ptr<Database>& db, const char* statement) {
  std::string text;
  hql::Result result = hql::Session(db, {.current_namespace = "a"}).Execute(statement);
  for (const std::string& line : *result.lines) text += line + "\n";
  return text;
}

void ExpectFixture(const std::string& directory) {
  const std::shared_ptr<Database> db = Database::Open(directory, At(2 * kSecond));
  EXPECT_EQ(Show(Collect(db->OpenTable("erasing")->Scan())), "kept/f=2");
  EXPECT_EQ(db->OpenTable("erasing")->Get("gone", "f"), std::nullopt);
  EXPECT_EQ(Lines(db, "GET LISTING"), "empty\t(namespace)\nitems\nt\n");

  const std::shared_ptr<Table> table = db->OpenTable("a/t");
  EXPECT_EQ(Show(Collect(table->Scan({.return_deletes = true})), Detail::kTimestamps),
            "r/one@2=text r/two@5=3 r/two@4=2 r/first@6=1 r/first@7=2 r/brief@8=1 r/all:q@1=-2.5 "
            "r/n@10=8 s@20!row t/one:q@22!column t/two@23!version t/all@21!family "
            R"(u\x00\x01/all:\xff@5000000000000=\x00)");
  EXPECT_EQ(Lines(db, "SHOW CREATE TABLE t"), R"(CREATE TABLE t (
  one MAX_VERSIONS 1,
  two MAX_VERSIONS 2,
  first TIME_ORDER desc,
  brief TTL 60,
  all, INDEX all, QUALIFIER INDEX all,
  n COUNTER true,
  ACCESS GROUP z (one) BLOCKSIZE 4096 COMPRESSOR "zlib" BLOOMFILTER "rows+cols",
  ACCESS GROUP s (two) COMPRESSOR "snappy" IN_MEMORY true,
  ACCESS GROUP b (first) COMPRESSOR "bmz",
  ACCESS GROUP p (brief) COMPRESSOR "none" BLOOMFILTER "none",
  ACCESS GROUP default (all, n)
);
CREATE INDEX sorted ON t (one, all:q NUMERIC) ORDER BY n NUMERIC DESC INCLUDE (two);
CREATE INDEX every ON t () ORDER BY one;
CREATE SUFFIX INDEX ending ON t (one);

)");
  // The entries that this release would write are the ones that are stored.
  EXPECT_EQ(table->VerifyIndexes().fault_count, 0);
  EXPECT_EQ(table->OpenIndex("sorted")->Count() + table->OpenIndex("ending")->Count(), 2);
  EXPECT_EQ(table->OpenIndex("every")->Count(), 2);

  const objects::Store items = objects::Store::Open(db, "a/items").value();
  EXPECT_EQ(
      avro::EncodeJson(items.schema().root(), items.Get(-7).value()),
      R"({"count":3,"note":1.5,"tags":{"k":true},"parts":[4,5],"inner":{"x":"y"},"added":9})");

  EXPECT_ERROR(Code::kReadOnly, table->Write({DeleteRow("r")}));
  db->SetReadOnly(false);
  table->Write({{"s", "one", "", "hidden", 19}, {"r", "one", "", "new"}});
  EXPECT_EQ(table->Get("s", "one"), std::nullopt);
  EXPECT_EQ(table->Get("r", "one"), "new");
}

void ExpectBothForms(const fs::path& fixture, int version) {
  const TempDirectory directory;
  fs::copy(fixture / "data", directory / "data", fs::copy_options::recursive);
  ExpectFixture(directory / "data");
  RestoreBackup(fixture / "backups", directory / "restored");
  ExpectFixture(directory / "restored");
  if (version < 2) return;
  ExpectTypedRows(directory / "data");
  ExpectTypedRows(directory / "restored");
}

TEST(Fixture, OfVersion1OpensWhole) { ExpectBothForms(FIXTURES "/version1", 1); }

TEST(Fixture, OfVersion2OpensWhole) { ExpectBothForms(FIXTURES "/version2", 2); }

// The first release deleted a row of 5,000 columns there, and wrote one of them again. The database
// has the range tombstones in a table file, and the backup has them in its log.
TEST(Fixture, OfVersion1WithRangeTombstonesOpensWhole) {
  const fs::path fixture = FIXTURES "/version1-range-tombstones";
  const TempDirectory directory;
  fs::copy(fixture / "data", directory / "data", fs::copy_options::recursive);
  fs::copy(fixture / "backups", directory / "backups", fs::copy_options::recursive);
  RestoreBackup(directory / "backups", directory / "restored");
  for (const char* name : {"data", "restored", "data", "restored"}) {
    const std::shared_ptr<Database> db = Database::Open(directory / name);
    EXPECT_EQ(Show(Collect(db->OpenTable("t")->Scan())), "a/f:q=before wide/f:7=again z/f:q=after");
    EXPECT_EQ(db->OpenTable("t")->Get("wide", "f", "4999"), std::nullopt);
    EXPECT_NE(ReadFile(directory / name + "/INVENTORY").find("no-range-tombstones 1"),
              std::string::npos);
    db->Backup(directory / "backups");  // Both are the database that made the first one.
  }
  EXPECT_ERROR(Code::kNameInUse,
               Database::Open(directory / "other")->Backup(directory / "backups"));
}

// The first release took "+2.5" for no number. The value is put in behind the index's back, so only
// an index that is built again can have it.
TEST(Fixture, OfVersion1HasItsNumericIndexesBuiltAgain) {
  const TempDirectory directory;
  fs::copy(FIXTURES "/version1/data", directory.path(), fs::copy_options::recursive);
  OpenRocksDbEngine(directory.path(), At(kSecond))
      ->Transact({}, Durability::kDurable, [](EngineTransaction& txn) {
        for (Space space{kFirstFreeSpaceId}; space.id < 20; ++space.id) {
          for (auto cell = txn.NewCursor(space, KeyRange::Prefix(EncodePart("r"))); cell->valid();
               cell->Next()) {
            const std::string_view value = cell->value();
            if (value.ends_with("-2.5"))
              txn.Put(space, cell->key(), value.substr(0, value.size() - 4), "+2.5");
          }
        }
      });
  const std::shared_ptr<Table> table =
      Database::Open(directory.path(), At(2 * kSecond))->OpenTable("a/t");
  EXPECT_EQ(table->OpenIndex("sorted", Where("one") == "text" && Where("all", "q") > 2)->Count(),
            1);
  EXPECT_EQ(ReadFile(directory / "COLONNADE"), "Colonnade format 2\n");
}

TEST(Directory, OfVersion1IsPackedByCompactAndSharedByReaders) {
  const TempDirectory directory;
  const auto marker = [&] { return ReadFile(directory / "COLONNADE"); };
  std::shared_ptr<Database> db = Database::Open(directory.path());
  Printed(db, "CREATE TABLE t (a, b) MAX_VERSIONS 1");
  db->OpenTable("t")->Write({{"r", "a", "", "1"}, {"r", "b", "", "2"}});
  const std::vector<Cell> cells = Collect(db->OpenTable("t")->Scan());
  EXPECT_EQ(marker(), "Colonnade format 1\n");
  Printed(db, "COMPACT TABLE t");
  EXPECT_EQ(marker(), "Colonnade format 2\n");
  db->OpenTable("t")->Write({{"s", "a", "", "in the log"}});
  db.reset();

  size_t packs = 0;
  for (Space space{kFirstFreeSpaceId}; space.id < kFirstFreeSpaceId + 4; ++space.id)
    packs += OpenRocksDbEngine(directory.path(), At(kSecond))
                 ->TakeSnapshot()
                 ->Get(space, EncodePart("r") + '\0')
                 .has_value();
  EXPECT_EQ(packs, 1);

  const auto one = Database::Open(directory.path(), {.read_only = true})->OpenTable("t");
  const auto two = Database::Open(directory.path(), {.read_only = true})->OpenTable("t");
  EXPECT_EQ(Collect(one->Scan({.row_limit = 1})), cells);
  EXPECT_EQ(two->Get("s", "a"), "in the log");
  EXPECT_ERROR(Code::kReadOnly, one->Write({DeleteRow("r")}));
  EXPECT_THROW(Database::Open(directory.path()), Error);
}

TEST(Fixture, OfVersion1WhoseManifestIsCutShortLosesNoTableFile) {
  const TempDirectory directory;
  fs::copy(FIXTURES "/version1/data", directory.path(), fs::copy_options::recursive);
  const std::string manifest = directory / "store/MANIFEST-000021";
  fs::resize_file(manifest, fs::file_size(manifest) - 100);
  const Error error = ErrorOf([&] { Database::Open(directory.path()); });
  EXPECT_NE(error.detail().find(manifest), std::string::npos) << error.what();
  Database::Open(directory.path(), {.salvage = true});
  EXPECT_TRUE(fs::exists(directory / "set-aside/000044.sst"));
}

TEST(Fixture, ThatThisReleaseWritesReadsTheSame) {
  const TempDirectory directory;
  const char* const kept = std::getenv("COLONNADE_WRITE_FIXTURE");
  const std::string fixture = kept != nullptr ? kept : directory.path();
  WriteFixture(fixture);
  ExpectBothForms(fixture, 2);
}

}  // namespace
}  // namespace colonnade::test
