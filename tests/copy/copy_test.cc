#include "colonnade/copy.h"

#include "colonnade/hql.h"
#include "colonnade/objects.h"
#include "support/database_test.h"

namespace colonnade::test {
namespace {

using namespace std::string_literals;

// From a directory, to each location.
class Copies : public DatabaseTest {
 protected:
  void Run(std::string_view statement) { hql::Session(source_.get()).Execute(statement); }
  static std::string Contents(Database& database, std::string_view table) {
    return Show(Collect(database.OpenTable(table)->Scan()), Detail::kTimestamps);
  }

  TestDatabase source_;
};

AT_EVERY_LOCATION(Copies);

TEST_P(Copies, KeepSchemasIndexesStoresVersionsAndTimestampsBothWays) {
  for (const char* statement :
       {"CREATE NAMESPACE a", "CREATE NAMESPACE 'a/empty'",
        "CREATE TABLE 'a/t' (gone, f MAX_VERSIONS 2, first TIME_ORDER DESC, INDEX f)",
        "ALTER TABLE 'a/t' DROP (gone) ADD (n COUNTER, ACCESS GROUP g (n))",
        "CREATE INDEX i ON 'a/t' (n) ORDER BY f"}) {
    Run(statement);
  }
  source_->OpenTable("a/t")->Write({{"\0r"s, "f", "", "1", 5},
                                    {"\0r"s, "f", "", "2", 6},
                                    {"s", "first", "q", "x"},
                                    {"s", "n", "", "-3"}});
  const avro::Schema schema =
      avro::Schema::Parse(R"({"type":"record","name":"R","fields":[{"name":"x","type":"int"}]})");
  avro::Record object(schema);
  object["x"] = 7;
  objects::Store::Define(source_.get(), "a/store", {schema}).Put(1, object);

  TestDatabase back;
  for (const auto& [from, to] :
       {std::pair(source_.get(), shared_db()), std::pair(shared_db(), back.get())}) {
    const std::vector<CopiedTable> tables = Copy(from, to);
    ASSERT_EQ(tables.size(), 2);
    EXPECT_TRUE(tables[1].source == tables[1].destination && tables[1].source.cells == 4);
    EXPECT_EQ(Contents(*to, "a/t"), Contents(*from, "a/t"));
    EXPECT_EQ(to->OpenTable("a/t")->OpenIndex("i")->Count() +
                  to->OpenTable("a/t")->VerifyIndexes().fault_count,
              1);
    EXPECT_EQ(*hql::Session(to).Execute("SHOW CREATE TABLE 'a/t'").lines->Next(),
              *hql::Session(from).Execute("SHOW CREATE TABLE 'a/t'").lines->Next());
    EXPECT_TRUE(objects::Store::Open(to, "a/store")->Get(1) == object);
    EXPECT_TRUE(to->NamespaceExists("a/empty") && !to->TableExists("sys/copies"));
  }
}

TEST_P(Copies, GoOnWhereTheyWereStoppedAndAddNothingTwice) {
  for (const std::string name : {"a", "b"}) {
    const std::unique_ptr<Writer> writer =
        source_->CreateTable(name, {.families = {{"n", {.counter = true}}}})->NewWriter();
    for (int row = 0; row < 1500; ++row) writer->Write({{std::to_string(row), "n", "", "2"}});
  }
  int64_t copied = 0;
  const auto note = [&](int64_t cells, int64_t /*bytes*/) { copied = cells; };
  const auto interrupt = [&](int64_t cells, int64_t /*bytes*/) {
    if (cells > 1500) throw Error(Code::kCancelled, "the power has gone");
  };
  EXPECT_ERROR(Code::kCancelled, "the power has gone",
               Copy(source_.get(), shared_db(), {.threads = 1, .on_progress = interrupt}));
  for (const CopiedTable& table : Copy(source_.get(), shared_db(), {.on_progress = note})) {
    EXPECT_TRUE(table.source == table.destination);
  }
  EXPECT_EQ(copied, 1500);
  EXPECT_EQ(db().OpenTable("b")->Get("0", "n"), "2");
}

TEST_P(Copies, LeaveATableThatWasThereAndNoticeAChange) {
  for (Database* database : {source_.get().get(), &db()}) {
    database->CreateTable("t", {.families = {{"f"}}})
        ->Write({{"r", "f", "", database == &db() ? "ours" : "theirs", 1}});
  }
  source_->CreateTable("u", {.families = {{"f"}}})->Write({{"r", "f", "", "1"}});
  const CopiedTable refused = Copy(source_.get(), shared_db(), {.path = "t"}).at(0);
  EXPECT_TRUE(refused.was_there && refused.source != refused.destination && !db().TableExists("u"));
  EXPECT_EQ(db().OpenTable("t")->Get("r", "f"), "ours");
  const auto meddle = [&](int64_t /*cells*/, int64_t /*bytes*/) {
    source_->OpenTable("u")->Write({{"s", "f", "", "2"}});
  };
  const CopiedTable changed =
      Copy(source_.get(), shared_db(), {.path = "u", .threads = 1, .on_progress = meddle}).at(0);
  EXPECT_EQ(std::pair(changed.source.cells, changed.destination.cells), std::pair(2L, 1L));
  EXPECT_ERROR(Code::kNamespaceNotFound, Copy(source_.get(), shared_db(), {.path = "nope"}));
}

}  // namespace
}  // namespace colonnade::test
