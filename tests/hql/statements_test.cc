// What statements promise that a script in tests/scripts cannot say.

#include <fmt/core.h>

#include <filesystem>

#include "hql/session_test.h"
#include "table/catalog/schema_rules.h"

namespace colonnade::test {
namespace {

class Hql : public SessionTest {};
AT_EVERY_LOCATION(Hql);

TEST_P(Hql, ANewNameHasAtMost4096Bytes) {
  const std::string longest(4096, 'n');
  const std::string huge(2 << 20, 'n');
  Run("CREATE TABLE t (f, " + longest + ")");
  for (const std::string& statement :
       {"CREATE TABLE u (" + huge + ")", "CREATE TABLE u (f, ACCESS GROUP " + huge + " (f))",
        "ALTER TABLE t ADD (n" + longest + ")",
        "ALTER TABLE t RENAME COLUMN FAMILY (f, " + huge + ")", "CREATE TABLE " + huge + " (f)",
        "RENAME TABLE t TO " + huge, "CREATE NAMESPACE " + huge}) {
    EXPECT_ERROR(Code::kLimitExceeded, "4096", Run(statement)) << statement.substr(0, 40);
  }
}

TEST(SchemaRules, ALongerNameThatIsStoredCanStayOrChange) {
  Schema stored = DefineSchema({.families = {{"f"}}}, 1);
  stored.families[0].name = stored.families[0].group = stored.groups[0].name =
      std::string(2 << 20, 'n');
  Schema wanted = stored;
  wanted.families[0].options.max_versions = 2;
  wanted.families.push_back({"g"});
  EXPECT_EQ(AlterSchema(stored, wanted, 2).families.size(), 2);
  wanted.families[0].name = "f";
  EXPECT_EQ(AlterSchema(stored, wanted, 2).families[0].name, "f");
}

TEST_P(Hql, AConditionThatNestsTooDeeplyIsRefused) {
  Run("CREATE TABLE t (age)");
  std::string alternating = "'a' < ROW < 'p2'";
  for (int level = 0; level < 400; ++level) {
    alternating = fmt::format("(age = 0 {} {})", level % 2 == 0 ? "OR" : "AND NOT", alternating);
  }
  const std::string parentheses(100'000, '(');
  EXPECT_ERROR(Code::kLimitExceeded, "nest", Run("SELECT * FROM t WHERE " + parentheses));
  EXPECT_ERROR(Code::kLimitExceeded, "nest", Run("SELECT ROW FROM t WHERE " + alternating));
}

TEST_P(Hql, TokensOutliveTheirRowAndServeOnlyTheirQuery) {
  Run("CREATE TABLE t (name, age)");
  Run("INSERT INTO t VALUES ('p1', 'name', 'Moss'), ('p2', 'name', 'Lind'), ('p3', 'name', "
      "'Aker'), ('p4', 'name', 'Lind')");
  const std::string page = "SELECT ROWS ROW FROM t ORDER BY name LIMIT 2";
  EXPECT_EQ(Run(page), "p3 p2");
  EXPECT_FALSE(summary_->previous_page);
  const std::string next = summary_->next_page.value();
  Run("DELETE * FROM t WHERE ROW = 'p2'");
  Run("CREATE INDEX i ON t () ORDER BY name");
  EXPECT_EQ(Run(page + " AFTER '" + next + "'"), "p4 p1");
  EXPECT_FALSE(summary_->next_page);
  EXPECT_EQ(Run(page + " BEFORE ?", {summary_->previous_page.value()}), "p3");
  EXPECT_ERROR(Code::kBadToken, Run("SELECT ROWS ROW FROM t ORDER BY age LIMIT 2 AFTER ?", {next}));
  EXPECT_ERROR(Code::kBadToken, Run(page + " AFTER ?", {next.substr(1)}));
}

TEST_P(Hql, SchemasAsXmlKeepOddNamesAndData) {
  CreateTable({.families = {{"a<&>", {.max_versions = 1}}}});
  table().Write({{"r", "a<&>", "", "v"}});
  std::string xml = *session().Execute("DESCRIBE TABLE t").lines->Next();
  EXPECT_NE(xml.find("<Name>a&lt;&amp;&gt;</Name>"), std::string::npos);
  WriteFile(files_ / "s.xml", xml.replace(xml.find(">1<"), 3, ">4<"));
  Run("ALTER TABLE t WITH 's.xml'");
  EXPECT_EQ(Run("SELECT * FROM t"), "r|a<&>|v");
  EXPECT_EQ(table().GetSchema().families[0].options.max_versions, 4);
}

TEST_P(Hql, AQueryIsListedUntilItsCellsAreGoneAndCanBeKilled) {
  Run("CREATE TABLE t (f)");
  Run("INSERT INTO t VALUES ('a', 'f', ''), ('b', 'f', '')");
  {
    hql::Result open = session().Execute("DUMP\nTABLE t");
    open.cells->Next();
    const std::string listed = Run("SHOW QUERIES");
    EXPECT_TRUE(listed.ends_with("s|1 rows|DUMP\\nTABLE t")) << listed;
    Run("KILL QUERY " + listed.substr(0, listed.find('|')));
    EXPECT_TRUE(Eventually(
        [&] { return ErrorOf([&] { open.cells->Next(); }).code() == Code::kCancelled; }));
  }
  EXPECT_EQ(Run("SHOW QUERIES"), "");
}

TEST_P(Hql, NoNameOrLinkLeadsOutOfTheFileRoot) {
  const TempDirectory outside;
  WriteFile(outside / "secret.tsv", "r\tf\tsecret\n");
  std::filesystem::create_symlink(outside.path(), files_ / "door");
  std::filesystem::create_symlink(outside / "new.tsv", files_ / "dangling");
  Run("CREATE TABLE t (f)");
  EXPECT_ERROR(Code::kIoError, "No such file", Run("DUMP TABLE t INTO FILE 'no/such/folder'"));
  for (const std::string& name :
       {outside / "secret.tsv", std::string("door/secret.tsv"), std::string("dangling"),
        std::string("x/../door/secret.tsv"), "file://../" + outside.path()}) {
    for (const std::string& statement :
         {"LOAD DATA INFILE '" + name + "' INTO TABLE t", "DUMP TABLE t INTO FILE '" + name + "'",
          "CREATE TABLE u WITH '" + name + "'",
          "LOAD DATA INFILE HEADER_FILE='" + name + "' 'x' INTO TABLE t"}) {
      EXPECT_ERROR(Code::kNotPermitted, "--file-root", Run(statement)) << statement;
    }
  }
  EXPECT_EQ(ReadFile(outside / "secret.tsv"), "r\tf\tsecret\n");
  EXPECT_FALSE(std::filesystem::exists(outside / "new.tsv"));
}

}  // namespace
}  // namespace colonnade::test
