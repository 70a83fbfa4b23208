#include "colonnade/row_cursor.h"

#include <fmt/core.h>

#include <ranges>

#include "support/database_test.h"

namespace colonnade::test {
namespace {

using namespace std::chrono_literals;

static_assert(std::ranges::input_range<RowCursor>);

class RowCursors : public DatabaseTest {
 protected:
  void SetUp() override {
    CreateTable({.families = {{"f", {.max_versions = 1}}, {"v"}, {"brief", {.ttl_seconds = 1}}}});
    table().Write({{"q", "v", "neighbour"}, {std::string_view("r\0", 2), "f", "neighbour"}});
  }

  RowCursor Open(RowSlice slice, const RowCursorOptions& options = {}) {
    return {db().OpenTable("t"), std::move(slice), options};
  }

  // Returns the qualifiers and values of the rest of the cells, each after a space.
  static std::string Rest(RowCursor&& cursor) { return Rest(cursor); }
  static std::string Rest(RowCursor& cursor) {
    std::string text;
    for (const CellView& cell : cursor) {
      text += " " + Escaped(cell.qualifier) + std::string(cell.value);
    }
    return text;
  }

  void Put(std::string_view qualifiers) {
    for (const char& qualifier : qualifiers) table().Write({{"r", "f", {&qualifier, 1}}});
  }

  // Expects the same at every page size, in both modes, and from a new cursor for each cell.
  void Expect(const RowSlice& slice, const std::string& expected) {
    for (size_t size = 1; size <= 9; ++size) {
      EXPECT_EQ(Rest(Open(slice, {.page = {.cells = size}})), expected);
      EXPECT_EQ(Rest(Open(slice, {.live = true, .page = {.bytes = size}})), expected);
    }
    std::string resumed;
    for (RowCursorOptions options{.limit = 1};;) {
      RowCursor cursor = Open(slice, options);
      const std::string cell = Rest(cursor);
      if (cell.empty()) break;
      resumed += cell;
      options.token = cursor.token();
    }
    EXPECT_EQ(resumed, expected);
  }
};
AT_EVERY_LOCATION(RowCursors);

TEST_P(RowCursors, RowsOfEveryWidthComeWholeBothWays) {
  std::string forwards;
  std::string backwards;
  for (const char* qualifier : {"", "a", "aa", "a\xff", "a\xff\xff", "b", "c", "\xff"}) {
    Expect({"r"}, forwards);
    Expect({.row = "r", .reverse = true}, backwards);
    table().Write({{"r", "f", qualifier}});
    forwards += " " + Escaped(qualifier);
    backwards.insert(0, " " + Escaped(qualifier));
  }
  Expect({"r"}, forwards);
}

TEST_P(RowCursors, BoundsAndPrefixesHoldInBothDirections) {
  table().Write(
      {{"r", "f", ""}, {"r", "f", "a"}, {"r", "f", "ab"}, {"r", "f", "b"}, {"r", "v", "z"}});
  Expect({"r", ColumnBound{"f", "", false}, ColumnBound{"f", "b", false}}, " a ab");
  Expect({"r", ColumnBound{"f", "a"}, ColumnBound{"f"}, {}, 0, true}, " b ab a");
  Expect({"r", std::nullopt, ColumnBound{"f", ""}}, " ");
  Expect({"r", ColumnBound{"f", std::nullopt, false}}, " z");
  Expect({.row = "r", .columns = {{"f", Pattern::Prefix("a")}}, .reverse = true}, " ab a");
}

TEST_P(RowCursors, APageMayEndBetweenVersions) {
  for (const char* value : {"1", "2", "3"}) {
    table().Write({{"r", "v", "a", value}, {"r", "v", "b", value}});
  }
  Expect({"r"}, " a3 a2 a1 b3 b2 b1");
  Expect({.row = "r", .versions = 2, .reverse = true}, " b3 b2 a3 a2");
}

TEST_P(RowCursors, ASnapshotCursorSeesNoChangeAndALiveOneThoseAhead) {
  Put("bdfh");
  RowCursor fixed = Open({"r"}, {.page = {.cells = 2}});
  RowCursor live = Open({"r"}, {.live = true, .page = {.cells = 2}});
  table().Write({DeleteColumn("r", "f", "d"), DeleteColumn("r", "f", "h")});
  Put("abe");
  EXPECT_EQ(Rest(fixed), " b d f h");
  EXPECT_EQ(Rest(live), " b d e f");

  RowCursor emptied = Open({"r"}, {.live = true, .page = {.cells = 1}});
  table().Write({DeleteRow("r")});
  EXPECT_EQ(Rest(emptied), " a");
}

TEST_P(RowCursors, AskingTwiceDoesNotAdvance) {
  Put("abc");
  RowCursor cursor = Open({"r"}, {.page = {.cells = 1}});
  cursor.begin();
  EXPECT_EQ(cursor.Peek()->qualifier, "a");
  for (const CellView& cell : std::views::take(cursor, 2)) EXPECT_NE(cell.qualifier, "c");
  EXPECT_EQ(Rest(Open({"r"}, {.token = cursor.token()})), " c");
  EXPECT_EQ(cursor.Next()->qualifier, "c");
  EXPECT_EQ(cursor.Next(), nullptr);
  EXPECT_EQ(cursor.Next(), nullptr);
  EXPECT_EQ(Rest(Open({"r"}, {.token = cursor.token()})), "");
  EXPECT_EQ(Rest(Open({"r"}, {.limit = 0})), "");
}

TEST_P(RowCursors, ATokenOutlastsARestartAndFitsOnlyItsRead) {
  Put("abc");
  std::string token;
  {
    RowCursor cursor = Open({"r"});
    cursor.Next();
    token = cursor.token();
  }
  table().Write({DeleteColumn("r", "f", "a")});
  AtEveryStage([&] { EXPECT_EQ(Rest(Open({"r"}, {.token = token})), " b c"); });
  EXPECT_ERROR(Code::kBadToken, Open({"q"}, {.token = token}));
  EXPECT_ERROR(Code::kBadToken, Open({.row = "r", .reverse = true}, {.token = token}));
  EXPECT_ERROR(Code::kBadToken, Open({"r", ColumnBound{"f"}}, {.token = token}));
  EXPECT_ERROR(Code::kBadToken,
               RowCursor(db().CreateTable("u", {{{"f"}}}), {"r"}, {.token = token}));
  for (size_t at = 0; at < token.size(); ++at) {
    std::string damaged = token;
    damaged[at] = damaged[at] == 'A' ? 'B' : 'A';
    EXPECT_ERROR(Code::kBadToken, Open({"r"}, {.token = damaged}));
  }
}

TEST_P(RowCursors, AnErrorIsNeverTheEnd) {
  Put("abc");
  EXPECT_ERROR(Code::kInvalidArgument, "0 cells", Open({"r"}, {.page = {.cells = 0}}));
  EXPECT_ERROR(Code::kBadKey, "cannot be empty", Open({""}));
  RowCursor cursor = Open({"r"}, {.live = true, .page = {.cells = 1}});
  cursor.Next();
  const std::string token = cursor.token();
  db().DropTable("t");
  EXPECT_ERROR(Code::kTableNotFound, cursor.Next());
  EXPECT_ERROR(Code::kTableNotFound, cursor.Next());
  EXPECT_EQ(cursor.token(), token);
}

TEST_P(RowCursors, ALongRunOfDeadCellsGivesEmptyPagesThatAdvance) {
  {
    const std::unique_ptr<Writer> writer = table().NewWriter();
    for (int column = 0; column < 250'000; ++column) {
      writer->Write({{"r", "brief", std::to_string(column)}});
    }
  }
  clock().Advance(2s);
  table().Write({{"r", "brief", "last"}});
  const RowPage page = table().ReadPage({"r"}, std::nullopt, {});
  EXPECT_TRUE(page.cells.empty() && page.resume_after);
  EXPECT_EQ(Rest(Open({"r"})), " last");
}

TEST_P(RowCursors, ReadARowThatIsTooWideForOneReply) {
  constexpr int kColumns = 600'000;
  Reopen({.memory_bytes = size_t{32} << 20});
  {
    const std::unique_ptr<Writer> writer = table().NewWriter();
    for (int column = 0; column < kColumns; ++column) {
      writer->Write(
          {{"r", "f", fmt::format("{:06}", column), "a value of some forty bytes, more or less"}});
    }
  }
  EXPECT_ERROR(Code::kLimitExceeded, "RowCursor", table().GetRow("r"));
  EXPECT_EQ(std::ranges::distance(Open({.row = "r", .reverse = true})), kColumns);
  Alter([](Schema& schema) { schema.FindFamily("f")->qualifier_index = true; });
  EXPECT_EQ(ReadRows({.predicates = {{"f", Pattern::Exact("599999")}}, .cell_limit = 1}), "r");
  table().Write({DeleteRow("r")});
  EXPECT_EQ(Rest(Open({"r"})), "");
}

}  // namespace
}  // namespace colonnade::test
