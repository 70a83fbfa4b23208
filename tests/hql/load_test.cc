#include <fmt/core.h>

#include "hql/session_test.h"

namespace colonnade::test {
namespace {

using namespace std::string_literals;

class LoadData : public SessionTest {
 protected:
  // Loads the text into a new table, and returns its cells, after the error if there is one.
  std::string Load(std::string_view text, std::string_view options = "") {
    Script({{"DROP TABLE IF EXISTS t", ""}, {"CREATE TABLE t (f, g, id)", ""}});
    WriteFile(files_ / "in", text);
    const std::string outcome = Run(fmt::format("LOAD DATA INFILE {} 'in' INTO TABLE t", options));
    report_ = outcome.empty() ? warning_ : std::string(error_.detail());
    return (outcome.empty() ? "" : outcome + ": ") + Run("SELECT * FROM t");
  }

  std::string report_;
};
AT_EVERY_LOCATION(LoadData);

TEST_P(LoadData, AFileAsEditorsSaveItGivesTheSameCells) {
  for (const char* text :
       {"#id\tf\tg:q\nr\t1\t2\n", "#id\tf\tg:q\r\nr\t1\t2\r\n",
        "\xef\xbb\xbf#id\tf\tg:q\r\nr\t1\t2", "\n# id\t f \tg:q\n\nr\t1\t2\n  \n\t\t\n",
        "r\tf\t1\r\nr\tg:q\t2\r\n", "#rowkey\tcolumnkey\tvalue\nr\tf\t1\nr\tg:q\t2"}) {
    EXPECT_EQ(Load(text), "r|f|1 r|g:q|2") << text;
    EXPECT_EQ(report_, "");
  }
  EXPECT_EQ(Load("r,f,1\\t\n", "FS=','"), "r|f|1\\\\t");
  EXPECT_EQ(Load("r\tf\t1\nr\tg\t2\r\n"), "r|f|1 r|g|2\r");
  EXPECT_EQ(Load(""), "");
}

TEST_P(LoadData, AFileThatCannotBeReadSaysWhy) {
  const std::pair<std::string, const char*> cases[] = {{"\xff\xfe#\0i\0d\0"s, "UTF-16"},
                                                       {"#id\tf\rr\t1\r", "CR"},
                                                       {"#id,f\nr,1\n", "FS"},
                                                       {"id\tf\nr\t1\n", "'#'"}};
  for (const auto& [text, hint] : cases) {
    EXPECT_EQ(Load(text), "error 393217: ");
    EXPECT_NE(report_.find(hint), std::string::npos) << report_;
  }
  EXPECT_EQ(Load("#id\tf\n", "ROW_KEY_COLUMN=nope"), "error 393217: ");
  EXPECT_EQ(Load("#id\tf\n", "TIMESTAMP_COLUMN=nope"), "error 393217: ");
  Script({{"LOAD DATA INFILE 'missing' INTO TABLE t", "error 12"},
          {"LOAD DATA INFILE '-' INTO TABLE t", "error 1000006"}});
}

TEST_P(LoadData, ABadLineStopsTheLoadUnlessItMayBeSkipped) {
  const std::pair<const char*, const char*> cases[] = {
      {"a,f,1\nb,f,Lee, Bo\nc,f,3\n", "line 2: \" Bo\" after the value"},
      {"a,f,1\na,f,x,DELETE_ROW\nc,f,3\n", "line 2: it has both a value and the marker"},
      {"a,f,1\nshort\nc,f,3\n", "line 2: it has 1 of 3 fields"},
      {"#id,f\na,1\nNULL,2\nc,3\n", "line 3: its key field"},
      {"1,a,f,1\n2026-02-30 00:00:00,b,f,2\n1,c,f,3\n", "past the end of its month"}};
  for (const auto& [text, words] : cases) {
    EXPECT_EQ(Load(text, "FS=','"), "error 393217: a|f|1");
    EXPECT_NE(report_.find(words), std::string::npos) << report_;
    EXPECT_EQ(Load(text, "FS=',' IGNORE_BAD_LINES"), "a|f|1 c|f|3");
    EXPECT_TRUE(report_.starts_with("1 bad line was skipped")) << report_;
  }
}

TEST_P(LoadData, AFirstCellIsNotTakenForAHeader) {
  EXPECT_EQ(Load("#tag\tf\tvalue\n"), "error 9: ");
  EXPECT_NE(report_.find("SINGLE_CELL_FORMAT"), std::string::npos) << report_;
}

TEST_P(LoadData, OnlyHypertableReadsACounterAsCDoes) {
  Script({{"CREATE TABLE t (n COUNTER)", ""}});
  const std::string nines(20, '9');
  const auto insert_and_load = [&](const std::string& value, const auto& check) {
    WriteFile(files_ / "in", "r\tn\t" + value + "\n");
    for (const std::string& statement : {"INSERT INTO t VALUES ('r', 'n', '" + value + "')",
                                         "LOAD DATA INFILE 'in' INTO TABLE t"s}) {
      Script({{"INSERT INTO t VALUES ('r', 'n', '=0')", ""}});
      Run(statement);
      check();
    }
  };
  const auto expect_total = [&](const std::string& value, const std::string& total) {
    insert_and_load(value, [&] {
      EXPECT_EQ(error_.code(), Code::kOk) << error_.what();
      EXPECT_EQ(Run("SELECT * FROM t"), "r|n|" + total) << value;
    });
  };
  expect_total("010", "10");
  for (const std::string& value : {""s, "0x10"s, nines}) {
    insert_and_load(value, [&] { EXPECT_TRUE(FailedWith(Code::kBadKey, "whole decimal")); });
  }
  Speak(hql::Dialect::kHypertable);
  expect_total("010", "8");
  expect_total("0x10", "16");
  expect_total("", "0");
  expect_total(nines, "9223372036854775807");
}

TEST_P(LoadData, HypertableCountsBadLinesAndStopsAtABadCell) {
  Speak(hql::Dialect::kHypertable);
  EXPECT_EQ(Load("1\ta\tf\tx\nshort\n\tb\tf\tx\n1\t\tf\tx\n1\tc\tf\tx\tERASE\n1\td\tf\tx\0y\n"s),
            "a|f|x d|f|x\\0y");
  EXPECT_EQ(report_, "4 bad lines were skipped; the first was line 2: it has 1 of 4 fields");
  EXPECT_EQ(Load("#id\tf\tat\na\t1\tNULL\nb\t1\nNULL\t1\t5\nc\t1\t5\n", "TIMESTAMP_COLUMN=at"),
            "c|f|1");
  EXPECT_TRUE(report_.starts_with("3 bad lines"));
  EXPECT_EQ(Load("a\tf\t1\nb\tnope\t2\nc\tf\t3\n"), "error 9: a|f|1");
  EXPECT_TRUE(report_.starts_with("line 2: unknown column family")) << report_;
  EXPECT_EQ(Load("a\tf\t1\nb\\0\tf\t2\n"), "error 9: a|f|1");
  EXPECT_EQ(Load("a\tnope\t1\nb\tf\t2\n", "IGNORE_UNKNOWN_COLUMNS NO_LOG"), "b|f|2");
}

TEST_P(LoadData, RowKeysAreBuiltFromFields) {
  EXPECT_EQ(
      Load("#f\tid\tg\n\t7\tx\n", "ROW_KEY_COLUMN='%03id'+'%-2g'+'%2g' DUPLICATE_KEY_COLUMNS"),
      "007 x   x|g|x 007 x   x|id|7");
  EXPECT_EQ(Load("#id\tf\nr\t1\n", "ROW_UNIQUIFY_CHARS=4").size(), "r abcd|f|1"s.size());
  EXPECT_EQ(Load("#hash\tf\t1\n", "SINGLE_CELL_FORMAT"), "#hash|f|1");
  WriteFile(files_ / "header", "id\tg\r\n");
  EXPECT_EQ(Load("#r\t1\n", "HEADER_FILE='header'"), "#r|g|1");
}

TEST_P(LoadData, TakesItsOwnMarkersAndThoseOfSelect) {
  const std::string cells = "a\tf\t1\nb\tf:p\t1\nb\tf:q\t1\nc\tf:p\t1\nc\tg\t1\n";
  EXPECT_EQ(Load(cells + "a\t\t\tDELETE\nb\tf:p\t\tDELETE_CELL\nc\tf\t\tDELETE\n"),
            "b|f:q|1 c|g|1");
  EXPECT_EQ(Load(cells + "a\t\tDELETE ROW\nb\tf:p\t\tDELETE CELL\nc\tf\t\tDELETE COLUMN FAMILY\n"),
            "b|f:q|1 c|g|1");
}

TEST_P(LoadData, ADumpLoadsBackExactly) {
  CreateTable({.families = {{"f"}}});
  std::string bytes;
  for (int byte = 255; byte > 0; --byte) bytes += static_cast<char>(byte);
  table().Write({{"#" + bytes, "f", bytes, bytes + "\0\\n\r"s, -1},
                 {"NULL", "f", "", "NULL", 0},
                 {"r", "f", "", "\\", 7}});
  for (const char* file : {"dump", "dump.gz"}) {
    Script({{fmt::format("DUMP TABLE t INTO FILE '{}'", file), ""},
            {"CREATE TABLE u LIKE t", ""},
            {fmt::format("LOAD DATA INFILE '{}' INTO TABLE u", file), ""},
            {"DUMP TABLE u", Run("DUMP TABLE t")},
            {"DROP TABLE u", ""}});
  }
  const std::string packed = ReadFile(files_ / "dump.gz");
  EXPECT_TRUE(packed.starts_with("\x1f\x8b"));
  WriteFile(files_ / "cut.gz", packed.substr(0, packed.size() - 20));
  Script({{"LOAD DATA INFILE 'cut.gz' INTO TABLE t", "error 5"}});
}

TEST_P(LoadData, IntoAFileConverts) {
  WriteFile(files_ / "in", "#id\tat\tf:q\nr\t1970-01-01T01:00:01:99\ta\\nb\n");
  Script({{"LOAD DATA INFILE TIMESTAMP_COLUMN=at 'in' INTO FILE out", ""},
          {"LOAD DATA INFILE 'in' INTO FILE './in'", "error 56"}});
  EXPECT_EQ(ReadFile(files_ / "out"), "timestamp\trow\tcolumn\tvalue\n1000000099\tr\tf:q\ta\\nb\n");
  Script({{"CREATE TABLE t (f)", ""},
          {"LOAD DATA INFILE 'out' INTO TABLE t", ""},
          {"DUMP TABLE t", "1000000099|r|f:q|a\\nb"}});
}

}  // namespace
}  // namespace colonnade::test
