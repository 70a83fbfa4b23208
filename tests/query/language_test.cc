#include <fmt/core.h>

#include "hql/session_test.h"

namespace colonnade::test {
namespace {

using namespace std::string_literals;

class RowQueries : public SessionTest {
 protected:
  void SetUp() override {
    Script(
        {{"CREATE TABLE person (name, lastName, birthdate, gender, status, age, boss, visits "
          "COUNTER)",
          ""}});
    const char* const people[][8] = {
        {"p1", "Ada", "Moss", "1985-03-01", "FEMALE", "SINGLE", "41", "p3"},
        {"p2", "Bo", "Lind", "1979-07-12", "MALE", "SINGLE", "9", "p3"},
        {"p3", "Cy", "Aker", "1970-01-30", "FEMALE", "DIVORCED", "5.6e1", "p9"},
        {"p4", "Ada", "Lind", "1995-11-05", "FEMALE", "MARRIED", "old", "p1"}};
    const char* const columns[] = {"",       "name",   "lastName", "birthdate",
                                   "gender", "status", "age",      "boss"};
    for (const auto& person : people) {
      for (int at = 1; at < 8; ++at) {
        Run("INSERT INTO person VALUES (?, ?, ?)", {person[0], columns[at], person[at]});
      }
    }
  }

  std::string Keys(std::string_view rest, const std::vector<Literal>& parameters = {}) {
    return Run(fmt::format("SELECT ROWS ROW FROM person {}", rest), parameters);
  }
};

AT_EVERY_LOCATION(RowQueries);

TEST_P(RowQueries, OneIndexPerAttributeServesAnyCombination) {
  for (const char* column : {"name", "lastName", "gender", "status"}) {
    EXPECT_EQ(Run(fmt::format("CREATE INDEX by_{0} ON person ({0}) ORDER BY lastName", column)),
              "");
  }
  const std::string both = "SELECT ROWS age FROM person WHERE name = 'Ada' AND lastName = 'Lind'";
  EXPECT_EQ(Run(both), "p4|age|old");
  EXPECT_EQ(Run("EXPLAIN " + both).find("Scan"), std::string::npos);
  const std::string sorted =
      "SELECT name FROM person WHERE birthdate < '1990-01-01' AND gender = 'FEMALE' AND "
      "status IN ('SINGLE', 'DIVORCED') ORDER BY lastName LIMIT 20";
  EXPECT_EQ(Run(sorted), "p3|name|Cy p1|name|Ada");
  const std::string plan = Run("EXPLAIN ANALYZE " + sorted);
  for (const char* part : {"Intersect", "by_gender", "by_status", "rows_fetched=2"}) {
    EXPECT_NE(plan.find(part), std::string::npos) << plan;
  }
  for (const char* part : {"Scan", "Sort"}) EXPECT_EQ(plan.find(part), std::string::npos) << plan;
}

TEST_P(RowQueries, HypertablesStatementsKeepTheirMeaning) {
  Script({{"SELECT name FROM person WHERE status = 'MARRIED'", "error 11"},
          {"SELECT * FROM person WHERE status = 'MARRIED'", "p4|status|MARRIED"},
          {"SELECT ROWS name FROM person WHERE status = 'MARRIED'", "p4|name|Ada"},
          {"SELECT name FROM person WHERE (status = 'MARRIED')", "p4|name|Ada"},
          {"SELECT name FROM person WHERE (ROW = 'p2' OR ROW = 'p1')", "p2|name|Bo p1|name|Ada"},
          {"SELECT name FROM person WHERE ROW = 'p2' OR ROW = 'p1'", "p1|name|Ada p2|name|Bo"}});
  hql::Session rows(shared_db(), {.select_rows = true});
  EXPECT_EQ(Show(Collect(*rows.Execute("SELECT name FROM person WHERE status = 'MARRIED'").cells)),
            "p4/name=Ada");
  EXPECT_EQ(
      Show(Collect(*rows.Execute("SELECT CELLS * FROM person WHERE status = 'MARRIED'").cells)),
      "p4/status=MARRIED");
}

TEST_P(RowQueries, RefuseWhatTheyCannotMean) {
  for (const char* rest :
       {"WHERE age > 1 AND age < 5 OR age = 9", "WHERE age > 1 OR age < 5 AND age = 9",
        "WHERE CELL = 'p1','name'", "WHERE VALUE REGEXP 'a'", "RETURN_DELETES",
        "SCAN_AND_FILTER_ROWS", "WHERE age = 1 OR TIMESTAMP > '2020-01-01'", "ORDER BY name:*",
        "WHERE other.age = 1", "AFTER 'a' BEFORE 'b'", "WHERE age IN ()", "WHERE age =$ 1",
        "JOIN person ON ROW = ROW"}) {
    EXPECT_EQ(Keys(rest), "error 11") << rest;
  }
  EXPECT_EQ(Keys("WHERE height > 1"), "error 327690");
  EXPECT_EQ(Keys("GROUP BY name"), "error 56");
  EXPECT_EQ(Keys("WHERE " + std::string(100'000, '(')), "error 11");
  std::string deep = "'a' < ROW < 'p2'";
  for (int level = 0; level < 98; ++level) {
    deep = fmt::format("(age = 0 {} {})", level % 2 == 0 ? "OR" : "AND NOT", deep);
  }
  EXPECT_EQ(Keys("WHERE " + deep), "error 11");
}

TEST_P(RowQueries, NewKeywordsAreStillFamilyNames) {
  Script(
      {{"CREATE TABLE k (rows, not, in, order, count, row, join)", ""},
       {"INSERT INTO k VALUES ('r', 'rows', '1'), ('r', 'not', '2'), ('r', 'in', '3'), ('r', "
        "'row', '4')",
        ""},
       {"SELECT rows FROM k", "r|rows|1"},
       {"SELECT ROWS rows FROM k WHERE NOT not = 1 AND NOT in IN (1) AND not IN (2) ORDER BY order",
        "r|rows|1"},
       {"SELECT not FROM k WHERE not = '2'", "r|not|2"},
       {"SELECT ROWS row, count FROM k", "r|row|4"}});
}

TEST_P(RowQueries, NumbersCompareByValueAndExactly) {
  Script(
      {{"INSERT INTO person VALUES ('q1', 'age', '9007199254740993'), ('q2', 'age', "
        "'9007199254740992'), ('p1', 'visits', '+3')",
        ""}});
  EXPECT_EQ(Keys("WHERE age = 56.0"), "p3");
  EXPECT_EQ(Keys("WHERE age != 9"), "p1 p3 q1 q2");
  EXPECT_EQ(Keys("WHERE age > 9007199254740992"), "q1");
  EXPECT_EQ(Keys("WHERE age > '9' AND age < 'p'"), "p4 q1 q2");
  EXPECT_EQ(Keys("WHERE visits >= 3"), "p1");
  EXPECT_EQ(Keys("ORDER BY age NUMERIC"), "p4 p2 p1 p3 q2 q1");
  EXPECT_EQ(Run("SELECT SUM(age), COUNT(age), MIN(age), COUNT(*) FROM person"),
            "18014398509482091|6|9|6");
}

TEST_P(RowQueries, ParametersStayValues) {
  const std::string hostile = "x' OR name != '\\\0\"; DROP TABLE person"s;
  EXPECT_EQ(Run("INSERT INTO person VALUES (?, 'name', ?), ('p6', 'age', ?)", {"p5", hostile, 7}),
            "");
  EXPECT_EQ(Keys("WHERE name = ?", {hostile}), "p5");
  EXPECT_EQ(Keys("WHERE age < ? ORDER BY ROW DESC LIMIT ?", {10, 1}), "p6");
  EXPECT_EQ(Keys("WHERE ROW = ?", {""}), "");
  EXPECT_EQ(Run("DELETE * FROM person WHERE ROW = ?", {"p5"}), "");
  EXPECT_EQ(Keys("WHERE name = ?", {hostile}), "");
  EXPECT_EQ(Keys("WHERE name = ?"), "error 11");
  EXPECT_EQ(Keys("WHERE name = '?'", {"Ada"}), "error 11");
  EXPECT_EQ(Run("SELECT * FROM ?", {"person"}), "error 11");
}

TEST_P(RowQueries, TokensOutliveTheirRowAndServeOnlyTheirQuery) {
  EXPECT_EQ(Keys("ORDER BY lastName LIMIT 2"), "p3 p2");
  EXPECT_FALSE(summary_->previous_page);
  const std::string next = summary_->next_page.value();
  Script({{"DELETE * FROM person WHERE ROW = 'p2'", ""},
          {"CREATE INDEX i ON person () ORDER BY lastName", ""}});
  EXPECT_EQ(Keys("ORDER BY lastName LIMIT 2 AFTER '" + next + "'"), "p4 p1");
  EXPECT_FALSE(summary_->next_page);
  EXPECT_EQ(Keys("ORDER BY lastName LIMIT 2 BEFORE ?", {summary_->previous_page.value()}), "p3");
  EXPECT_EQ(Keys("ORDER BY name LIMIT 2 AFTER ?", {next}), "error 1000008");
  EXPECT_EQ(Keys("ORDER BY lastName AFTER ?", {next.substr(1)}), "error 1000008");
}

TEST_P(RowQueries, TimesShapeTheCellsAndNotTheCondition) {
  Script({{"INSERT INTO person VALUES ('2001-01-01', 'p1', 'name', 'Baby')", ""},
          {"SELECT ROWS name FROM person WHERE name = 'Baby'", ""},
          {"SELECT ROWS name FROM person WHERE name = 'Ada' AND TIMESTAMP < '2002-01-01'",
           "p1|name|Baby"}});
}

TEST_P(RowQueries, JoinsAndTotalsGiveLines) {
  const std::string join =
      "SELECT p.name, b.name FROM person AS p LEFT JOIN person AS b ON p.boss = b.ROW";
  Script({{join, "Ada|Cy Bo|Cy Cy| Ada|Ada"},
          {"SELECT name FROM person AS p CROSS JOIN person AS b", "error 11"},
          {"SELECT status, COUNT(*) FROM person GROUP BY status ORDER BY COUNT(*) DESC FS = ','",
           "SINGLE,2 MARRIED,1 DIVORCED,1"},
          {"SELECT COUNT(*), AVG(age) FROM person WHERE name = 'Nobody'", "0|"},
          {"SELECT gender, MAX(age) FROM person GROUP BY gender INTO FILE 'out'", ""}});
  EXPECT_EQ(ReadFile(files_ / "out"), "#gender\tMAX(age)\nFEMALE\t5.6e1\nMALE\t9\n");
  EXPECT_TRUE(Run("EXPLAIN ANALYZE " + join).ends_with("rows_fetched=7"))
      << Run("EXPLAIN ANALYZE " + join);
}

TEST_P(RowQueries, IndexesAreShownSoThatTheyCanBeReplayed) {
  const std::string first =
      "CREATE INDEX by_age ON person (gender, age NUMERIC) ORDER BY name:'a b' DESC, ROW INCLUDE "
      "(boss)";
  const std::string second = "CREATE SUFFIX INDEX ends ON person (name)";
  Script({{first, ""},
          {second, ""},
          {second, "error 39"},
          {"SHOW INDICES person", first + " " + second},
          {"VERIFY INDICES person", "ok"},
          {"CREATE TABLE copy LIKE person", ""}});
  EXPECT_TRUE(Run("SHOW CREATE TABLE person").ends_with(first + "; " + second + ";"));
  EXPECT_EQ(db().OpenTable("copy")->Indexes(), db().OpenTable("person")->Indexes());
  Script({{"DROP INDEX by_age ON person", ""},
          {"DROP INDEX by_age ON person", "error 1000013"},
          {"SHOW INDICES person", second}});
}

}  // namespace
}  // namespace colonnade::test
