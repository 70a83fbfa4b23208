// C++ programs whose types and settings differ from those of HQL.

#include <fmt/core.h>

#include <clocale>
#include <cstdlib>

#include "hql/session_test.h"
#include "objects/store_test.h"

namespace colonnade::test {
namespace {

class HostPrograms : public SessionTest {
 protected:
  ~HostPrograms() override {
    static_cast<void>(std::setlocale(LC_ALL, "C"));
    unsetenv("LOCPATH");
  }

  // Few machines have such a locale installed, so it is compiled here.
  void UseDecimalCommas() {
    const std::string command =
        fmt::format("localedef -i de_DE -f ISO-8859-1 '{}'", files_ / "commas");
    // NOLINTNEXTLINE(bugprone-command-processor): the path is the test's own.
    ASSERT_EQ(std::system(command.c_str()), 0);
    setenv("LOCPATH", files_.path().c_str(), 1);
    ASSERT_NE(std::setlocale(LC_ALL, "commas"), nullptr);
    ASSERT_STREQ(std::localeconv()->decimal_point, ",");
  }
};

INSTANTIATE_TEST_SUITE_P(, HostPrograms, testing::Values(LocalLocation()),
                         testing::PrintToStringParamName());

TEST_P(HostPrograms, GetTheSameNumbersInALocaleWithDecimalCommas) {
  ASSERT_NO_FATAL_FAILURE(UseDecimalCommas());
  CreateTable({.families = {{"n"}}});
  table().Write({{"a", "n", "", "1.25"}, {"b", "n", "", "2.5"}});
  AtEveryStage(
      [&] { EXPECT_EQ(ShowRows(Collect(table().Select({.where = Where("n") > 1.5}))), "b"); });
  EXPECT_EQ(Run("SELECT AVG(n), SUM(n), MIN(n) FROM t WHERE n > 0.5"), "1.875|3.75|1.25");
}

TEST_P(HostPrograms, CompareABoolWithTheTextThatIsStoredForIt) {
  CreateTable({.families = {{"flag"}}});
  table().Write(
      {{"yes", "flag", "", "true"}, {"no", "flag", "", "false"}, {"one", "flag", "", "1"}});
  EXPECT_EQ(ShowRows(Collect(table().Select({.where = Where("flag") == true}))), "yes");
  EXPECT_EQ(ShowRows(Collect(table().Select({.where = Where("flag") == false}))), "no");
  EXPECT_EQ(ShowRows(Collect(table().Select({.where = Where("flag") == 1}))), "one");
  EXPECT_EQ(Run("SELECT ROWS ROW FROM t WHERE flag = ?", {true}), "yes");
}

TEST_P(HostPrograms, CompareACharAsText) {
  CreateTable({.families = {{"grade"}}});
  table().Write({{"letter", "grade", "", "A"}, {"code", "grade", "", "65"}});
  EXPECT_EQ(ShowRows(Collect(table().Select({.where = Where("grade") == 'A'}))), "letter");
}

class HostObjects : public ObjectStore {};

INSTANTIATE_TEST_SUITE_P(, HostObjects, testing::Values(LocalLocation()),
                         testing::PrintToStringParamName());

TEST_P(HostObjects, AreFilteredByABool) {
  Use(R"({"name":"flag","type":["int","boolean"]})");
  Put("yes", R"({"flag":{"boolean":true}})");
  Put("one", R"({"flag":{"int":1}})");
  EXPECT_EQ(Keys({.filter = Filter::Field("flag", Filter::Op::kEqual, true)}), "yes");
  EXPECT_EQ(Keys({.filter = Filter::Field("flag", Filter::Op::kEqual, 1)}), "one");
}

}  // namespace
}  // namespace colonnade::test
