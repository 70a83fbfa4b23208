#include <fmt/core.h>

#include "support/database_test.h"

namespace colonnade::test {
namespace {

class FamilyIds : public DatabaseTest {
 protected:
  // Makes a table that has used every id, with the family "old" as its second.
  void CreateFullTable() {
    Schema schema{.families = {{"kept"}, {.name = "old", .value_index = true}}};
    while (schema.families.size() < kMaxFamilies)
      schema.families.push_back({fmt::format("f{}", schema.families.size())});
    CreateTable(schema);
  }
  void ReplaceOldByNew() {
    Alter([](Schema& schema) { schema.FindFamily("old")->dropped = true; });
    Alter([](Schema& schema) { schema.families.push_back({.name = "new", .value_index = true}); });
    ASSERT_EQ(table().GetSchema().FindFamily("new")->id, 2);
  }
};
AT_EVERY_LOCATION(FamilyIds);

TEST_P(FamilyIds, OneThatIsReusedBringsNoCellMarkerOrIndexEntryAlong) {
  CreateFullTable();
  table().CreateIndex({.name = "all_rows", .order_by = {{.term = {.column = {"kept"}}}}});
  table().Write({{"a", "kept", "", "1"},
                 {"a", "old", "", "2"},
                 {"b", "old", "", "3"},
                 DeleteColumn("c", "old", "", /*up_to=*/100)});
  ReplaceOldByNew();
  table().Write({{"c", "new", "", "4", 50}});
  AtEveryStage([&] {
    EXPECT_EQ(Read(), "a/kept=1 c/new=4");
    EXPECT_TRUE(table().VerifyIndexes().faults.empty());
  });
  EXPECT_ERROR(Code::kTooManyFamilies, "at most 255",
               Alter([](Schema& schema) { schema.families.push_back({"one_more"}); }));
}

TEST_P(FamilyIds, ABufferedCellOfADroppedFamilyDoesNotLandInItsSuccessor) {
  CreateFullTable();
  const std::unique_ptr<Writer> writer = table().NewWriter();
  writer->Write({{"a", "old", "", "1"}, {"a", "kept", "", "2"}});
  ReplaceOldByNew();
  writer->Write({{"b", "new", "", "3"}});
  writer->Flush();
  EXPECT_EQ(Read(), "a/kept=2 b/new=3");
}

TEST_P(FamilyIds, ATableThatFollowsAnotherReusesThemToo) {
  CreateFullTable();
  const auto follower = db().CreateTable("follower", table().GetSchema());
  follower->Write({{"a", "old", "", "1"}});
  Schema without_old = follower->GetSchema();
  without_old.FindFamily("old")->dropped = true;
  follower->Alter(without_old);
  ReplaceOldByNew();
  Schema followed = table().GetSchema();
  followed.generation = follower->GetSchema().generation;
  follower->Alter(followed);
  follower->Write({{"b", "new", "", "2"}});
  EXPECT_EQ(Show(Collect(follower->Scan())), "b/new=2");
}

}  // namespace
}  // namespace colonnade::test
