#include <filesystem>

#include "hql/session_test.h"
#include "table/catalog/schema_rules.h"

namespace colonnade::test {
namespace {

class Hql : public SessionTest {};
AT_EVERY_LOCATION(Hql);

TEST_P(Hql, Namespaces) {
  Script({{"CREATE NAMESPACE a", ""},
          {"create database a if not exists;", ""},
          {"CREATE NAMESPACE a", "error 42"},
          {"USE a", ""},
          {"USE nowhere", "error 40"},
          {"CREATE NAMESPACE sys", ""},
          {"CREATE TABLE '/sys/t' (f)", ""},
          {"CREATE TABLE u (f)", ""},
          {"GET LISTING", "sys|(namespace) u"},
          {"SHOW TABLES", "u"},
          {"EXISTS TABLE 'sys/t'", "true"},
          {"RENAME TABLE 'sys/t' TO u", "error 39"},
          {"DROP TABLE 'sys/t'", ""},
          {"DROP TABLE IF EXISTS sys", ""},
          {"DROP NAMESPACE sys", ""},
          {"DROP NAMESPACE IF EXISTS sys", ""},
          {"DROP NAMESPACE '/sys'", "error 57"},
          {"CREATE TABLE '^u' (f)", "error 35"}});
}

TEST_P(Hql, ATimeNamesOneInstantOrIsRefused) {
  setenv("TZ", "Europe/Berlin", 1);
  Script({{"CREATE TABLE t (f)", ""}});
  for (const auto& [time, words] : {std::pair("2026-02-30", "past the end of its month"),
                                    std::pair("2100-02-29 12:00", "past the end of its month"),
                                    std::pair("2026-03-29 02:30", "does not occur"),
                                    std::pair("2025-10-26 02:30", "occurs twice")}) {
    Run("INSERT INTO t VALUES (?, 'r', 'f', '')", {time});
    EXPECT_TRUE(FailedWith(Code::kHqlParseError, words));
    Run("SELECT * FROM t WHERE TIMESTAMP < ?", {time});
    EXPECT_TRUE(FailedWith(Code::kHqlParseError, words));
  }
  Script({{"INSERT INTO t VALUES ('2025-10-26 02:30+02:00', 'r', 'f', 'a'), "
           "('2025-10-26 01:30:00Z', 'r', 'f', 'b'), ('2024-02-29', 'r', 'f', 'c')",
           ""},
          {"SELECT * FROM t DISPLAY_TIMESTAMPS KEYS_ONLY",
           "2025-10-26 02:30:00.000000000+01:00|r 2025-10-26 02:30:00.000000000+02:00|r "
           "2024-02-29 00:00:00.000000000|r"}});
}

TEST_P(Hql, ANewNameHasAtMost4096Bytes) {
  const std::string longest(4096, 'n');
  const std::string huge(2 << 20, 'n');
  Script({{"CREATE TABLE t (f, " + longest + ")", ""}});
  for (const std::string& statement :
       {"CREATE TABLE u (" + huge + ")", "CREATE TABLE u (f, ACCESS GROUP " + huge + " (f))",
        "ALTER TABLE t ADD (n" + longest + ")",
        "ALTER TABLE t RENAME COLUMN FAMILY (f, " + huge + ")", "CREATE TABLE " + huge + " (f)",
        "RENAME TABLE t TO " + huge, "CREATE NAMESPACE " + huge}) {
    Run(statement);
    EXPECT_TRUE(FailedWith(Code::kLimitExceeded, "4096")) << statement.substr(0, 40);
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

TEST_P(Hql, HypertablesWordsStringsAndTimes) {
  Speak(hql::Dialect::kHypertable);
  Script(
      {{"CREATE TABLE t (cellsize, cells, 'a-b', timestamp, cell)", ""},
       {R"(INSERT INTO t VALUES ('r', 'cellsize', '"quoted"'), ('r', 'cells', "a\tb"), ('r', 'a-b', 'x'))",
        ""},
       {"SELECT cellsize FROM t", R"(r|cellsize|"quoted")"},
       {"SELECT cells FROM t", R"(r|cells|a\\tb)"},
       {"SELECT CELLS 'a-b' FROM t WHERE 'a-b' = 'x'", "r|a-b|x"},
       {"INSERT INTO t VALUES ('2009-2-31 1:2:3.1234567891', 'r', 'cell', 'a'), "
        "('1970-01-01 00:59:59.25', 'r', 'cell', 'b'), ('1970-01-01 01:00:00:4', 'r', 'cell', 'c')",
        ""},
       {"SELECT cell FROM t DISPLAY_TIMESTAMPS KEYS_ONLY",
        "2009-03-03 01:02:03.123456789|r 1970-01-01 01:00:00.000000004|r 1970-01-01 "
        "00:59:59.250000000|r"},
       {"DUMP TABLE t COLUMNS cell WHERE TIMESTAMP <= '1970-01-01 01:00:00:4'",
        "4|r|cell|c -750000000|r|cell|b"},
       {"SELECT cell FROM t WHERE cell = 'a'", "r|cell|a"},
       {"INSERT INTO t VALUES ('2009-01-01 00:00:00 UTC', 'r', 'cell', '')", "error 11"},
       {"INSERT INTO t VALUES ('2009-13-01', 'r', 'cell', '')", "error 11"},
       {"INSERT INTO t VALUES ('9999-01-01', 'r', 'cell', '')", "error 11"},
       {"INSERT INTO t VALUES (UUID(), 'cell', '')", "error 11"},
       {"INSERT INTO t VALUES ('\xff\xff', 'cell', '')", "error 9"}});
}

TEST_P(Hql, ASyntaxErrorSaysWhereItIs) {
  EXPECT_EQ(Run("SELECT *\n  FORM t"), "error 11");
  EXPECT_EQ(error_.detail(), R"(expected 'FROM', at line 2, column 3: "FORM t")");
  EXPECT_EQ(Run("SELECT * FROM t WHERE " + std::string(100'000, '(')), "error 11");
  Script({{"SELECT * FROM t WHERE ROW = 'a", "error 11"},
          {"", "error 11"},
          {"SHOW TABLES; SHOW TABLES", "error 11"},
          {"SHUTDOWN", "error 11"},
          {"HEAPCHECK", "error 11"}});
}

TEST_P(Hql, ShowCreateTableParsesBack) {
  Script(
      {{"CREATE TABLE t (INDEX 'value', b TTL 0.7 MINUTES, 'value' REVS = 2, n_1 COUNTER,"
        " ACCESS GROUP g (b) COMPRESSOR 'ZLIB --best' MAX_VERSIONS 1) GROUP_COMMIT_INTERVAL 5 "
        "REPLICATION 2",
        ""}});
  const std::string shown = Run("SHOW CREATE TABLE t");
  EXPECT_EQ(shown,
            "CREATE TABLE t (   b MAX_VERSIONS 1 TTL 42,   'value' MAX_VERSIONS 2, INDEX 'value',  "
            " 'n_1' COUNTER true,   "
            "ACCESS GROUP g (b) REPLICATION 2 COMPRESSOR \"zlib --best\" MAX_VERSIONS 1,   "
            "ACCESS GROUP default ('value', 'n_1') REPLICATION 2 ) GROUP_COMMIT_INTERVAL 5 "
            "REPLICATION 2;");
  Script({{"DROP TABLE t", ""}, {shown, ""}, {"SHOW CREATE TABLE t", shown}});
}

TEST_P(Hql, BadDefinitions) {
  Script({{"CREATE TABLE t ('8 x')", "error 11"},
          {"CREATE TABLE t (a TTL 1 TTL 1)", "error 11"},
          {"CREATE TABLE t (a, a)", "error 393218"},
          {"CREATE TABLE t (a, INDEX b)", "error 393218"},
          {"CREATE TABLE t (a, ACCESS GROUP g (a), ACCESS GROUP h (a))", "error 393218"},
          {"CREATE TABLE t (a, INDEX a) COUNTER", "error 393218"},
          {"CREATE TABLE t (a COUNTER) MAX_VERSIONS 1", "error 61"},
          {"CREATE TABLE t (a) BLOOMFILTER 'rows --fast'", "error 34"},
          {"CREATE TABLE t WITH 'missing.xml'", "error 12"},
          {"CREATE TABLE t WITH 'fs://s.xml'", "error 35"},
          {"SHOW TABLES", ""}});
}

TEST_P(Hql, AlterTakesEffectWholeOrNotAtAll) {
  Script(
      {{"CREATE TABLE t (a TTL 9000, b, c, ACCESS GROUP g (a, b) IN_MEMORY)", ""},
       {"INSERT INTO t VALUES ('r', 'a', '1'), ('r', 'b', '2'), ('r', 'c', '3')", ""},
       {"ALTER TABLE t DROP (a) DROP (nope)", "error 393218"},
       {"ALTER TABLE t MODIFY (a COUNTER)", "error 393218"},
       {"ALTER TABLE t MODIFY (ACCESS GROUP g (a))", "error 393218"},
       {"ALTER TABLE t MODIFY (ACCESS GROUP g (a, b) IN_MEMORY false)", "error 393218"},
       {"ALTER TABLE t ADD (ACCESS GROUP g ())", "error 7"},
       {"REBUILD INDICES t", "error 1000012"},
       {"ALTER TABLE t MODIFY (ACCESS GROUP g (b, a) IN_MEMORY BLOCKSIZE 2048, a REVS 1) DROP (c)"
        " ADD (c, INDEX b) RENAME COLUMN FAMILY (b, z)",
        ""},
       {"SHOW CREATE TABLE t",
        "CREATE TABLE t (   c,   z, INDEX z,   a MAX_VERSIONS 1,   ACCESS GROUP default (c),   "
        "ACCESS GROUP g (z, a) BLOCKSIZE 2048 IN_MEMORY true );"},
       {"SELECT * FROM t WHERE z = '2'", "r|a|1 r|z|2"},
       {"SELECT * FROM '^t'", "r|z|2"},
       {"SELECT * FROM '^^t'", "error 22"}});
}

TEST_P(Hql, SchemasAsXmlKeepOddNamesAndData) {
  CreateTable({.families = {{"a<&>", {.max_versions = 1}}}});
  table().Write({{"r", "a<&>", "", "v"}});
  std::string xml = *session().Execute("DESCRIBE TABLE t").lines->Next();
  EXPECT_NE(xml.find("<Name>a&lt;&amp;&gt;</Name>"), std::string::npos);
  WriteFile(files_ / "s.xml", xml.replace(xml.find(">1<"), 3, ">4<"));
  WriteFile(files_ / "old.xml",
            "<schema><AccessGroup name='g' blksz='9'><ColumnFamily><name>n</name>"
            "<Counter>true</Counter></ColumnFamily></AccessGroup></schema>");
  WriteFile(files_ / "bad.xml", "<Schema><Colour/></Schema>");
  Script({{"ALTER TABLE t WITH 's.xml'", ""},
          {"SELECT * FROM t", "r|a<&>|v"},
          {"CREATE TABLE u WITH 'old.xml'", ""},
          {"CREATE TABLE v LIKE u", ""},
          {"SHOW CREATE TABLE v",
           "CREATE TABLE v (   n COUNTER true,   ACCESS GROUP g (n) BLOCKSIZE 9 );"},
          {"CREATE TABLE w WITH 'bad.xml'", "error 34"}});
  EXPECT_EQ(table().GetSchema().families[0].options.max_versions, 4);
}

TEST_P(Hql, OnlyInHypertableDoesADeleteHideWhatIsLoadedLater) {
  Script({{"CREATE TABLE t (f)", ""},
          {"INSERT INTO t VALUES ('r', 'f', 'v')", ""},
          {"DUMP TABLE t INTO FILE 'dump'", ""}});
  for (const auto& [dialect, cells] :
       {std::pair(hql::Dialect::kSql, "r|f|v"), std::pair(hql::Dialect::kHypertable, "")}) {
    Speak(dialect);
    Script({{"DELETE * FROM t WHERE ROW = 'r'", ""},
            {"LOAD DATA INFILE 'dump' INTO TABLE t", ""},
            {"SELECT * FROM t", cells}});
  }
}

TEST_P(Hql, DeleteDecidesForEachColumn) {
  Speak(hql::Dialect::kHypertable);
  Script({{"CREATE TABLE t (f, g)", ""},
          {"INSERT INTO t VALUES ('r', 'f:p', ''), ('r', 'g:p', ''), ('r', 'g:q', ''), "
           "('1970-01-01 01:00', 's', 'f', 'at the epoch'), ('s', 'f', 'now')",
           ""},
          {"DELETE 'g:p', f FROM t WHERE ROW = 'r'", ""},
          {"DELETE f FROM t WHERE ROW = 's' TIMESTAMP '1970-01-01 01:00'", ""},
          {"DELETE * FROM t WHERE ROW = 's' VERSION '2001-01-01'", "error 11"},
          {"SELECT * FROM t RETURN_DELETES",
           "r|f||DELETE COLUMN FAMILY r|g:p||DELETE CELL r|g:q| s|f||DELETE CELL s|f|now"}});
}

TEST_P(Hql, WhereClauses) {
  Script(
      {{"CREATE TABLE t (f, g)", ""},
       {"INSERT INTO t VALUES ('a', 'f:p', '1'), ('b', 'f:p/', '2'), ('b', 'g', '3'), ('c', 'f:q', "
        "'1')",
        ""},
       {"SELECT * FROM t WHERE ROW > 'a' AND ROW < 'c' KEYS_ONLY", "b b"},
       {"SELECT * FROM t WHERE ROW > 'b' AND ROW < 'b' KEYS_ONLY", ""},
       {"SELECT f FROM t WHERE (ROW = 'c' OR ROW <= 'c') AND 'b' <= ROW < 'z' KEYS_ONLY", "c b c"},
       {"SELECT * FROM t WHERE (ROW = 'a' OR 'c' < ROW < 'b')", "error 30"},
       {"SELECT * FROM t WHERE 'b','g' >= CELL > 'a','f:p' KEYS_ONLY", "b b"},
       {"SELECT * FROM t WHERE CELL >= 'b','g' AND CELL < 'c','f'", "b|g|3"},
       {"SELECT * FROM t WHERE CELL =^ 'b','f:p'", "b|f:p/|2"},
       {"SELECT * FROM t WHERE ROW = 'a' AND CELL = 'a','f'", "error 30"},
       {R"(SELECT f:/p\/$/, g:"" FROM t FS = ',')", "b,f:p/,2 b,g,3"},
       {"SELECT * FROM t WHERE ROW < 'c' AND f = '1' OR g =~ /3/", "a|f:p|1 b|g|3"},
       {"SELECT * FROM t WHERE f = '2' AND g = '3' OR g = '4'", "error 11"},
       {"SELECT * FROM t WHERE 'a' < ROW > 'b'", "error 11"},
       {"SELECT * FROM t WHERE TIMESTAMP > '2001-01-01' AND TIMESTAMP < '2000-01-01'", "error 11"},
       {"SELECT * FROM t WHERE ROW REGEXP 'a' AND ROW REGEXP 'b'", "error 30"},
       {"SELECT * FROM t LIMIT 1 LIMIT 1", "error 11"},
       {"SELECT * FROM t OFFSET 1 CELL_OFFSET 1", "error 11"},
       {"DUMP TABLE t WHERE ROW REGEXP '[ab]' AND VALUE REGEXP '1' NO_TIMESTAMPS", "a|f:p|1"},
       {"SELECT COUNT(*) FROM t", "3"},
       {"SELECT COUNT(*) FROM t WHERE (ROW >= 'b' OR ROW = 'b')", "2"}});
}

TEST_P(Hql, AQueryIsListedUntilItsCellsAreGoneAndCanBeKilled) {
  Script({{"CREATE TABLE t (f)", ""}, {"INSERT INTO t VALUES ('a', 'f', ''), ('b', 'f', '')", ""}});
  {
    hql::Result open = session().Execute("SELECT *\nFROM t");
    open.cells->Next();
    const std::string listed = Run("SHOW QUERIES");
    EXPECT_TRUE(listed.ends_with("s|1 rows|SELECT *\\nFROM t")) << listed;
    Script({{"KILL QUERY " + listed.substr(0, listed.find('|')), ""}});
    EXPECT_TRUE(Eventually(
        [&] { return ErrorOf([&] { open.cells->Next(); }).code() == Code::kCancelled; }));
  }
  Script({{"SHOW QUERIES", ""}, {"KILL QUERY 99", "error 1000011"}, {"STATUS", "Colonnade OK"}});
  EXPECT_TRUE(Run("SHOW SERVERS").starts_with("rs1|"));
  EXPECT_TRUE(Run("help create table").starts_with("CREATE TABLE name"));
}

TEST_P(Hql, NoNameOrLinkLeadsOutOfTheFileRoot) {
  const TempDirectory outside;
  WriteFile(outside / "secret.tsv", "r\tf\tsecret\n");
  std::filesystem::create_symlink(outside.path(), files_ / "door");
  std::filesystem::create_symlink(outside / "new.tsv", files_ / "dangling");
  Script({{"CREATE TABLE t (f)", ""}, {"DUMP TABLE t INTO FILE 'no/such/folder'", "error 5"}});
  for (const std::string& name :
       {outside / "secret.tsv", std::string("door/secret.tsv"), std::string("dangling"),
        std::string("x/../door/secret.tsv"), "file://../" + outside.path()}) {
    for (const std::string& statement :
         {"LOAD DATA INFILE '" + name + "' INTO TABLE t", "DUMP TABLE t INTO FILE '" + name + "'",
          "CREATE TABLE u WITH '" + name + "'",
          "LOAD DATA INFILE HEADER_FILE='" + name + "' 'x' INTO TABLE t"}) {
      EXPECT_EQ(Run(statement), "error 1000006") << statement;
      EXPECT_NE(error_.detail().find("--file-root"), std::string::npos);
    }
  }
  EXPECT_EQ(ReadFile(outside / "secret.tsv"), "r\tf\tsecret\n");
  EXPECT_FALSE(std::filesystem::exists(outside / "new.tsv"));
}

}  // namespace
}  // namespace colonnade::test
