// The runner fails a script when it should, and says where.

#include "scripts/runner.h"

#include <gmock/gmock.h>

#include <random>

#include "scripts/escapes.h"
#include "support/seed.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

using testing::HasSubstr;

// Three lines, so the next record is at line 4.
const std::string kSetUp =
    "CREATE TABLE t (f);\nINSERT INTO t VALUES ('a', 'f', '1'), ('b', 'f', '2');\n\n";

class ScriptRunner : public testing::Test {
 protected:
  std::vector<ScriptFailure> Run(const std::string& script,
                                 OnMismatch on_mismatch = OnMismatch::kReport) {
    WriteFile(path_, script);
    return RunScript(path_, LocalLocation(), on_mismatch);
  }

  void ExpectFailure(const std::string& script, size_t line, const std::string& words) {
    SCOPED_TRACE(script);
    const std::vector<ScriptFailure> failures = Run(script);
    ASSERT_EQ(failures.size(), 1);
    EXPECT_EQ(failures[0].file, path_);
    EXPECT_EQ(failures[0].line, line);
    EXPECT_THAT(failures[0].message, HasSubstr(words));
    EXPECT_EQ(ReadFile(path_), script);
  }

  const TempDirectory directory_;
  const std::string path_ = directory_ / "some.test";
};

TEST_F(ScriptRunner, FailsUnlessTheOutputIsExactlyAsExpected) {
  EXPECT_TRUE(Run(kSetUp + "SELECT * FROM t\n----\na|f|1\nb|f|2\n").empty());
  for (const char* expected :
       {"", "----\n", "----\na|f|1\n", "----\nb|f|2\na|f|1\n", "----\na f 1\nb f 2\n",
        "----\na|f|1\nb|f|2\n<empty>\n", "---- contains\na|f\nc|f\n", "---- lacks\nc|f\nb|f\n",
        "----\na|f|1\n---- contains\na|f\n", "---- contains\na|f\n---- lacks\nb|f\n"}) {
    ExpectFailure(kSetUp + "SELECT * FROM t\n" + expected, 4, "a|f|1\nb|f|2\n");
  }
  ExpectFailure(kSetUp + "SELECT * FROM t WHERE ROW = 'c'\n----\nc|f|3\n", 4, "no output");
  ExpectFailure(kSetUp + ".write x\nold\n\n.show x\n----\nnew\n", 7, "Actual:\n----\nold");
}

TEST_F(ScriptRunner, FailsUnlessAnErrorHasBothItsNameAndItsWords) {
  EXPECT_TRUE(
      Run("SELECT * FORM t\n---- error\nsyntax error: expected 'FROM'\ncolumn 10\n").empty());
  for (const char* expected :
       {"", "---- lacks\nrows\n", "---- error\nbad statement: expected 'FROM'\n",
        "---- error\nerror: expected 'FROM'\n", "---- error\nsyntax error: expected 'WHERE'\n",
        "---- error\nsyntax error: syntax error\n",
        "---- error\nsyntax error: expected 'FROM'\ncolumn 11\n"}) {
    ExpectFailure(std::string("SELECT * FORM t\n") + expected, 1,
                  "syntax error: expected 'FROM', at column 10");
  }
  ExpectFailure("CREATE TABLE t (f)\n---- error\ntable exists: already\n", 1, "no error");
}

TEST_F(ScriptRunner, FailsUnlessAWarningIsExpectedByItsWords) {
  const std::string load =
      kSetUp + ".write in\nc|f|3\nshort\n\nLOAD DATA INFILE IGNORE_BAD_LINES 'in' INTO TABLE t\n";
  EXPECT_TRUE(Run(load + "---- warning\n1 bad line\n").empty());
  ExpectFailure(load, 8, "1 bad line");
  ExpectFailure(load + "---- warning\n2 bad lines\n", 8, "1 bad line");
  ExpectFailure("CREATE TABLE t (f)\n---- warning\nbad line\n", 1, "no error");
}

TEST_F(ScriptRunner, RefusesAMalformedScript) {
  for (const char* script : {"", "# Only a comment.\n", ".zone UTC\n"}) {
    ExpectFailure(script, 1, "has no statement");
  }
  for (const char* error : {"syntax error", "syntax error: ", "syntax error: <empty>"}) {
    ExpectFailure(std::string("SELEKT\n---- error\n") + error + "\n", 3, "words of its cause");
  }
  ExpectFailure("SELEKT\n---- error\n", 2, "needs words");
  ExpectFailure("SHOW TABLES\n---- contains\n<empty>\n", 3, "needs words");
  ExpectFailure("SHOW TABLES\n-----\n", 2, "unknown heading");
  ExpectFailure("SHOW TABLES\n----\n----\n", 3, "twice");
  ExpectFailure("SHOW TABLES\n\n----\n", 3, "no statement or .show comes before");
  ExpectFailure("SHOW TABLES\n\n.bind 1\n", 3, "a statement must follow");
  const std::pair<std::string, std::string> directives[] = {
      {".dialect sql", "unknown directive"},
      {".zone", "needs an argument"},
      {".zone Europe/Atlantis", "unknown time zone"},
      {".set dialect klingon", "unknown setting"},
      {".clock +5 weeks", "takes a step"},
      {".clock 2024-02-29", "takes a step"},
      {".bind 'open", "closing quote"},
      {".bind word", "neither a number nor text"},
      {".show missing", "there is no file"},
      {".include missing", "there is no file"}};
  for (const auto& [directive, words] : directives) {
    ExpectFailure("# A comment.\n" + directive + "\nSHOW TABLES\n", 2, words);
  }
}

TEST_F(ScriptRunner, NamesAnIncludedFileThatFails) {
  const std::string included = directory_ / "loop.setup";
  WriteFile(included, "SHOW TABLES;\n.include loop.setup\n");
  const std::vector<ScriptFailure> failures = Run(".include loop.setup\nSHOW TABLES\n");
  ASSERT_EQ(failures.size(), 1);
  EXPECT_EQ(std::pair(failures[0].file, failures[0].line), std::pair(included, size_t{2}));
  EXPECT_THAT(failures[0].message, HasSubstr("cannot include another"));
}

TEST_F(ScriptRunner, RewritesOnlyWhatFailsAndStillReportsIt) {
  const std::string right = "# Kept.\nSELECT * FORM t\n---- error\nsyntax error: 'FROM'\n\n";
  const std::string script =
      kSetUp + "SELECT * FROM t\n----\nold\n\n" + right + "SHOW TABLES;\nDROP TABLE u\n";
  EXPECT_EQ(Run(script, OnMismatch::kReportAndRewrite).size(), 3);
  EXPECT_EQ(ReadFile(path_),
            kSetUp + "SELECT * FROM t\n----\na|f|1\nb|f|2\n\n" + right +
                "SHOW TABLES;\n----\nt\n\n"
                "DROP TABLE u\n---- error\ntable not found: \"/u\" is not a table\n");
  EXPECT_TRUE(Run(ReadFile(path_)).empty());
}

TEST(ScriptEscapes, SpellAnyBytesInLinesThatAScriptCanHold) {
  const std::string pieces[] = {"\n", "\t", "|",    " ",      "\r",      "\xff",
                                "é",  "\\", "----", "<0x41>", "<empty>", "<no newline>"};
  std::mt19937_64 random(TestSeed());
  for (int round = 0; round < 2000; ++round) {
    std::string bytes;
    for (size_t count = random() % 6; count > 0; --count) {
      bytes += pieces[random() % std::size(pieces)];
    }
    const std::vector<std::string> lines = EncodeLines(bytes);
    ASSERT_EQ(DecodeLines(lines), bytes);
    for (const std::string& line : lines) {
      ASSERT_FALSE(line.empty() || line.ends_with(' ') || line.starts_with("----")) << line;
    }
  }
}

}  // namespace
}  // namespace colonnade::test
