#include "support/database_test.h"

namespace colonnade::test {
namespace {

using namespace std::chrono_literals;

class Catalog : public DatabaseTest {};
AT_EVERY_LOCATION(Catalog);

const Schema kOneFamily{.families = {{"f"}}};

TEST_P(Catalog, NamespacesFormATree) {
  db().CreateNamespace(" a/ ");
  db().CreateNamespace("/a//tmp");
  db().CreateTable("a/t", kOneFamily);
  EXPECT_ERROR(Code::kNamespaceExists, db().CreateNamespace("/a"));
  EXPECT_ERROR(Code::kNamespaceNotFound, db().CreateNamespace("/b/c"));
  EXPECT_ERROR(Code::kNameInUse, "already a table", db().CreateNamespace("/a/t"));
  EXPECT_ERROR(Code::kNameInUse, "already a namespace", db().CreateTable("/a/tmp", kOneFamily));
  EXPECT_ERROR(Code::kTableExists, db().CreateTable("/a/t", kOneFamily));
  EXPECT_ERROR(Code::kNamespaceNotEmpty, db().DropNamespace("/a"));
  EXPECT_ERROR(Code::kBadNamespace, "is a table", db().DropNamespace("/a/t"));
  EXPECT_ERROR(Code::kInvalidOperation, "cannot be dropped", db().DropNamespace("/tmp"));
  Reopen();
  EXPECT_EQ(db().List("/a"), (std::vector<NamespaceEntry>{{"t", false}, {"tmp", true}}));
  db().DropNamespace("/a/tmp");  // Only the root's is special.
  EXPECT_EQ(db().List(), (std::vector<NamespaceEntry>{{"a", true}, {"sys", true}, {"tmp", true}}));
}

TEST_P(Catalog, ATableMovesWholeToAnotherNamespace) {
  CreateTable(kOneFamily);
  table().Write({{"r", "f", "", "v"}});
  db().RenameTable("/t", "/tmp/u");
  EXPECT_FALSE(db().TableExists("/t"));
  EXPECT_EQ(Read(), "r/f=v");
  Reopen();
  EXPECT_EQ(db().OpenTable("/tmp/u")->Get("r", "f"), "v");
  db().DropTable("/tmp/u");
  EXPECT_TRUE(db().List("/tmp").empty());
}

TEST_P(Catalog, ANewTableOfAnOldNameIsAnotherTable) {
  CreateTable(kOneFamily);
  table().Write({{"r", "f", "", "v"}});
  const std::string id = table().Id();
  db().DropTable("/t");
  const auto fresh = db().CreateTable("/t", kOneFamily);
  EXPECT_NE(fresh->Id(), id);
  EXPECT_EQ(fresh->CountRows(), 0);
  EXPECT_ERROR(Code::kTableNotFound, Read());
  EXPECT_ERROR(Code::kTableNotFound, table().Write({{"r", "f", "", "v"}}));
}

TEST_P(Catalog, OptionsAreInheritedAndIdsGoGroupByGroup) {
  CreateTable({.families = {{"a"}, {"b", {.ttl_seconds = 0}}, {"c", {}, "g"}},
               .groups = {{"g", {}, {.max_versions = 3}}},
               .family_defaults = {.max_versions = 1, .ttl_seconds = 9},
               .group_defaults = {.replication = 2}});
  Reopen();
  const Schema schema = table().GetSchema();
  EXPECT_EQ(schema.FindFamily("b")->options, (FamilyOptions{.max_versions = 1, .ttl_seconds = 0}));
  EXPECT_EQ(schema.FindFamily("c")->options, (FamilyOptions{.max_versions = 3, .ttl_seconds = 9}));
  EXPECT_EQ(schema.FindGroup("default")->options.replication, 2);
  table().Write({{"r", "a"}, {"r", "b"}, {"r", "c"}});
  EXPECT_EQ(Read(), "r/c= r/a= r/b=");
}

TEST_P(Catalog, ABadSchemaIsRefusedWithItsCause) {
  EXPECT_ERROR(Code::kBadSchema, "defined twice", CreateTable({.families = {{"f"}, {"f"}}}));
  EXPECT_ERROR(Code::kBadSchema, "not declared", CreateTable({.families = {{"f", {}, "nowhere"}}}));
  EXPECT_ERROR(Code::kBadSchema, "shares the id 1",
               CreateTable({.families = {{.name = "f", .id = 1}, {.name = "g", .id = 1}}}));
  EXPECT_ERROR(Code::kBadSchema, "a generation but no id",
               CreateTable({.families = {{.name = "f", .generation = 5}}}));
  EXPECT_ERROR(Code::kBadValue, "negative MAX_VERSIONS or TTL",
               CreateTable({.families = {{"f", {.ttl_seconds = -1}}}}));
  EXPECT_ERROR(Code::kIncompatibleOptions, "takes neither MAX_VERSIONS",
               CreateTable({.families = {{"f", {.max_versions = 1, .counter = true}}}}));
  EXPECT_ERROR(Code::kIncompatibleOptions, "cannot be indexed",
               CreateTable({.families = {{"f", {.counter = true}, "", true}}}));
  EXPECT_ERROR(Code::kSchemaParseError, "unknown compressor",
               CreateTable({.families = {{"f"}}, .group_defaults = {.compressor = "rar"}}));
  EXPECT_ERROR(Code::kSchemaParseError, "unknown bloom filter",
               CreateTable({.families = {{"f"}}, .group_defaults = {.bloom_filter = "x"}}));
  EXPECT_FALSE(db().TableExists("/t"));
}

TEST_P(Catalog, DataFollowsARenameAndAMoveToAnotherGroup) {
  CreateTable({.families = {{"f"}, {"g"}}});
  table().Write({{"r", "f", "", "1"}, {"r", "g", "", "2"}});
  Alter([](Schema& schema) {
    schema.groups.push_back({"cold", {.compressor = "zlib"}});
    schema.families[0].name = "z";
    schema.families[0].group = "cold";
  });
  AtEveryStage([&] { EXPECT_EQ(Read(), "r/z=1 r/g=2"); });
}

TEST_P(Catalog, AFamilyThatIsLeftOutOrMarkedNeverComesBack) {
  CreateTable({.families = {{"kept"}, {"marked"}, {"omitted"}}});
  table().Write({{"r", "kept"}, {"r", "marked"}, {"r", "omitted"}});
  Alter([](Schema& schema) {
    schema.families[1].dropped = true;
    schema.families.pop_back();
  });
  EXPECT_ERROR(Code::kBadKey, "unknown column family", table().Write({{"r", "marked"}}));
  Alter([](Schema& schema) { schema.families.push_back({"omitted"}); });
  EXPECT_EQ(table().GetSchema().FindFamily("omitted")->id, 4);
  AtEveryStage([&] { EXPECT_EQ(Read(), "r/kept="); });
}

TEST_P(Catalog, EveryChangeAndNoOtherGetsANewGeneration) {
  CreateTable(kOneFamily);
  const Schema first = table().GetSchema();
  table().Alter(first);
  EXPECT_EQ(table().GetSchema(), first);
  Alter([](Schema& schema) { schema.version = 7; });
  EXPECT_EQ(table().GetSchema().version, 7);
  EXPECT_GT(table().GetSchema().generation, first.generation);
  EXPECT_ERROR(Code::kSchemaGenerationMismatch, table().Alter(first));
  EXPECT_ERROR(Code::kInvalidOperation, "cannot change COUNTER",
               Alter([](Schema& s) { s.families[0].options.counter = true; }));
}

TEST_P(Catalog, RelaxingALimitRevivesNothing) {
  CreateTable({.families = {{"few", {.max_versions = 2}}, {"brief", {.ttl_seconds = 10}}}});
  table().Write(
      {{"r", "few", "", "1"}, {"r", "few", "", "2"}, {"r", "few", "", "3"}, {"r", "brief"}});
  clock().Advance(11s);
  Alter([](Schema& schema) {
    for (Family& family : schema.families) family.options = {};
  });
  AtEveryStage([&] { EXPECT_EQ(Read(), "r/few=3 r/few=2"); });
}

TEST_P(Catalog, ReadOnlyOutlastsARestart) {
  CreateTable(kOneFamily);
  db().SetReadOnly(true);
  Reopen();
  EXPECT_ERROR(Code::kReadOnly, table().Write({{"r", "f"}}));
  db().SetReadOnly(false);
  table().Write({{"r", "f"}});
  EXPECT_EQ(Read(), "r/f=");
}

}  // namespace
}  // namespace colonnade::test
