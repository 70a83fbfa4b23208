// Queries with very many tests, values or columns.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "hql/session_test.h"
#include "model/packed_fields.h"
#include "model/pattern_matcher.h"
#include "query/heap_meter.h"

namespace colonnade::test {
namespace {

using Kind = Condition::Kind;

constexpr int kRows = 1000;
constexpr int64_t kMegabyte = 1 << 20;

std::string Name(int number) { return fmt::format("{:06}", number); }

template <class Make>
Condition Joined(Kind kind, int count, Make make) {
  Condition joined{kind};
  for (int number = 0; number < count; ++number) joined.operands.push_back(make(number));
  return joined;
}

std::vector<Literal> Multiples(int step, int count) {
  std::vector<Literal> values(count);
  for (int at = 0; at < count; ++at) values[at] = Name(at * step);
  return values;
}

std::string HeavyRegexp(int number, int letters = 100) {
  return fmt::format(R"(\pL{{{}}}{})", letters, number);
}

// Row n has Name(n) as its key, as its value in each family, and as its qualifier in "tags". The
// family "plain" has no index, "down" a descending one, and the others what their names say.
class LargeQueries : public SessionTest {
 protected:
  void SetUp() override {
    Run("CREATE TABLE t (plain, declared, down, term, tags, INDEX term, QUALIFIER INDEX tags)");
    table().CreateIndex({"up", {{{"declared"}}}});
    table().CreateIndex({"down", {}, {{Term::Value("down"), false, true}}});
    const std::unique_ptr<Writer> writer = table().NewWriter();
    for (int number = 0; number < kRows; ++number) {
      const std::string name = Name(number);
      for (const char* family : kFamilies) writer->Write({{name, family, "", name}});
      writer->Write({{name, "tags", name, ""}});
    }
    writer->Flush();
    table().Compact(Compaction::kReclaim);
  }

  std::string Rows(const RowQuery& query) {
    Selection<CellView> cells = table().Select(query);
    summary_ = cells.summary();
    return ShowRows(Collect(std::move(cells)));
  }

  HeapUse Planning(const RowQuery& query) {
    return MeasureHeap([&] { table().Explain(query); });
  }

  // Checks the number of rows of `make(size)`, that its planning takes about four times that of a
  // quarter of the size, and that its memory is bounded.
  template <class Make>
  void ExpectLinear(int size, Make make, int rows) {
    const RowQuery query{.where = make(size)};
    EXPECT_LT(Planning(query).total_bytes, 6 * Planning({.where = make(size / 4)}).total_bytes);
    std::string found;
    EXPECT_LT(MeasureHeap([&] { found = Rows(query); }).peak_bytes, 64 * kMegabyte);
    EXPECT_EQ((found.size() + 1) / (Name(0).size() + 1), rows);
  }

  static constexpr std::array kFamilies = {"plain", "declared", "down", "term"};
};

INSTANTIATE_TEST_SUITE_P(, LargeQueries, testing::Values(LocalLocation()),
                         testing::PrintToStringParamName());

TEST_P(LargeQueries, ALongListTakesAboutTheSameMemoryWithAnIndex) {
  std::string expected;
  int64_t unindexed_bytes = 0;
  for (const std::string family : kFamilies) {
    const RowQuery query{.where = Where(family).In(Multiples(10, 100'000))};
    std::string found;
    const int64_t bytes = MeasureHeap([&] { found = Rows(query); }).peak_bytes;
    if (family == "plain") {
      expected = found;
      unindexed_bytes = bytes;
      continue;
    }
    EXPECT_EQ(found, expected) << family;
    EXPECT_LT(bytes, 3 * unindexed_bytes) << family;
    // The index is used, and the values that it lacks cost no seek.
    EXPECT_THAT(summary_->counters.seeks,
                testing::AllOf(testing::Gt(0), testing::Le(kRows / 10 + 1)));
    EXPECT_LE(summary_->counters.rows_fetched, 2 * kRows / 10);
  }
}

TEST_P(LargeQueries, ALongListIsPagedInEitherDirection) {
  for (const std::string family : kFamilies) {
    RowQuery query{.where = Where(family).In(Multiples(7, 2000)) && Where(family) != Name(987),
                   .order_by = {{Term::Value(family), false, true}},
                   .limit = 2};
    EXPECT_EQ(Rows(query), "000994 000980") << family;
    query.after = summary_->next_page;
    EXPECT_EQ(Rows(query), "000973 000966") << family;
    query.after.reset();
    query.before = "";
    EXPECT_EQ(Rows(query), "000007 000000") << family;
  }
}

TEST_P(LargeQueries, AReaderOfALongListKeepsItsOrderAndHoldsNoCursorForEachValue) {
  table().Write({{"z", "declared", "", Name(0)}});
  const Condition where = Where("declared").In(Multiples(400, 20'000));
  const HeapUse use = MeasureHeap([&] {
    std::string rows;
    const IndexReaderPtr reader = table().OpenIndex("up", where);
    for (const Direction direction : {Direction::kForward, Direction::kBackward}) {
      for (const IndexEntry& entry : reader->Read(direction)) rows += entry.row + " ";
    }
    EXPECT_EQ(rows, "000000 000400 000800 z z 000800 000400 000000 ");
  });
  EXPECT_LT(use.peak_bytes, 32 * kMegabyte);
}

TEST_P(LargeQueries, ManyAndedTestsArePlannedInLinearWork) {
  for (const Where& column : {Where("declared"), Where("down"), Where("term"), Where::Row()}) {
    const auto anded = [](auto make) {
      return [make](int size) { return Joined(Kind::kAnd, size, make); };
    };
    ExpectLinear(20'000, anded([&](int n) { return column != Name(n + 5); }), 5);
    ExpectLinear(2000, anded([&](int n) { return column.In({Name(1), Name(n + 2)}); }), 1);
    ExpectLinear(2000, anded([&](int n) { return column < Name(n + 3); }), 3);
    ExpectLinear(2000, anded([&](int n) { return column == Name(1) || Where("term") == Name(n); }),
                 1);
  }
}

TEST_P(LargeQueries, LongOrsArePlannedInLinearWork) {
  for (const Where& column : {Where("declared"), Where("term"), Where::Row()}) {
    const auto ored = [](auto make) {
      return [make](int size) { return Joined(Kind::kOr, size, make); };
    };
    ExpectLinear(20'000, ored([&](int n) { return column == Name(100 * n); }), 10);
    ExpectLinear(4400,
                 ored([&](int n) { return column > Name(100 * n) && column < Name(100 * n + 3); }),
                 20);
    ExpectLinear(
        5000, ored([&](int n) { return column == Name(100 * n) && Where("plain").Exists(); }), 10);
  }
}

TEST_P(LargeQueries, ManyNamedQualifiersAreFoundByName) {
  constexpr int kNames = 30'000;
  RowQuery cells{.where = Where::Row() < Name(7)};
  RowQuery lines = cells;
  for (int number = 0; number < kNames; ++number) {
    cells.columns.push_back({"tags", Pattern::Exact(Name(3 * number))});
    lines.fields.push_back(Term::Value("tags", Name(number)));
  }
  cells.columns.push_back({"tags", Pattern::Regex("04$")});
  cells.columns.push_back({"tags", Pattern::Prefix(Name(1))});
  EXPECT_EQ(Rows(cells), "000000 000001 000003 000004 000006");
  EXPECT_EQ(ReadRows({.row_intervals = {{.end = Name(6)}}, .columns = cells.columns}), Rows(cells));

  lines.group_by = lines.fields;
  int count = 0;
  for (const ResultLine& line : table().SelectLines(lines)) {
    EXPECT_TRUE(line.fields.at(6 - count++).has_value());
    EXPECT_EQ(std::ranges::count(line.fields, Field()), kNames - 1);
  }
  EXPECT_EQ(count, 7);
}

TEST_P(LargeQueries, ARegexpIsCompiledOnce) {
  const Condition test = Where("term").Matches(HeavyRegexp(0));
  const RowQuery query{
      .where = Joined(Kind::kAnd, 30, [&](int) -> const Condition& { return test; }),
      .order_by = {{Term::Value("plain")}, {Term::Value("down")}}};
  const int64_t once =
      MeasureHeap([] { PatternMatcher(Pattern::Regex(HeavyRegexp(0))); }).total_bytes;
  EXPECT_LT(Planning(query).total_bytes, once * 3 / 2);
}

TEST_P(LargeQueries, RegexpsThatAreTooLargeTogetherAreRefused) {
  ScanSpec scan;
  for (int n = 0; n < 5000; ++n) scan.columns.push_back({"tags", Pattern::Regex(HeavyRegexp(n))});
  const HeapUse use = MeasureHeap(
      [&] { EXPECT_ERROR(Code::kLimitExceeded, "too large together", table().Scan(scan)); });
  EXPECT_LT(use.peak_bytes, 128 * kMegabyte);
}

TEST_P(LargeQueries, PlanningEndsSoonAfterAKill) {
  std::vector<RowQuery> queries = {
      {.where =
           Joined(Kind::kAnd, 30, [](int n) { return Where("term").Matches(HeavyRegexp(n, 5)); })},
      {.where = Joined(Kind::kOr, 5000,
                       [](int n) { return Where("term") == Name(n) && Where("plain").Exists(); })},
      {}};
  for (int n = 0; n < 30; ++n)
    queries.back().columns.push_back({"tags", Pattern::Regex(HeavyRegexp(n, 5))});
  for (const RowQuery& query : queries) {
    const int64_t whole = Planning(query).total_bytes;
    const HeapUse use = MeasureHeapAndStopAt(whole / 4, [&](const std::stop_token& stop) {
      EXPECT_ERROR(Code::kCancelled, table().Explain(query, {.stop = stop}));
    });
    EXPECT_LT(use.total_bytes, whole / 2);
  }
}

TEST_P(LargeQueries, AScanStopsCompilingItsRegexpsAfterAKill) {
  ScanSpec scan;
  for (int n = 0; n < 30; ++n) scan.columns.push_back({"tags", Pattern::Regex(HeavyRegexp(n, 5))});
  const int64_t whole = MeasureHeap([&] { table().Scan(scan); }).total_bytes;
  const HeapUse use = MeasureHeapAndStopAt(whole / 4, [&](const std::stop_token& stop) {
    EXPECT_ERROR(Code::kCancelled, table().Scan(scan, {.stop = stop}));
  });
  EXPECT_LT(use.total_bytes, whole / 3);
}

TEST_P(LargeQueries, AndsOfIntervalsAreBoundedInAPlainScan) {
  std::string any = "ROW > '0'";
  for (int n = 1; n < 900; ++n) any += fmt::format(" OR ROW > '{}'", Name(n));
  std::string many_bounds;
  for (int n = 0; n < 2000; ++n) many_bounds += " AND ROW < 'z'";
  for (const std::string& rest : {" AND (" + any + ")", many_bounds}) {
    const HeapUse use = MeasureHeap([&] {
      EXPECT_ERROR(
          Code::kLimitExceeded, "too many parts",
          Run(fmt::format("SELECT CELLS plain FROM t WHERE ({}){} RETURN_DELETES", any, rest)));
    });
    EXPECT_LT(use.peak_bytes, 32 * kMegabyte);
  }
}

}  // namespace
}  // namespace colonnade::test
