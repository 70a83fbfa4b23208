#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "colonnade/hql.h"
#include "formats/column_text.h"
#include "formats/text_rows.h"
#include "query/query_maker.h"
#include "support/database_test.h"
#include "support/seed.h"
#include "support/sqlite.h"

namespace colonnade::test {
namespace {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

std::string LineOf(const auto& item) {
  std::string line;
  hql::CellFormat{.separator = '|'}.Append(item, line);
  line.pop_back();
  return line;
}

// Totals are compared as numbers, to six digits.
Lines Rounded(Lines lines) {
  for (std::string& line : lines) {
    std::istringstream fields(std::exchange(line, "") + "|");
    for (std::string field; std::getline(fields, field, '|');) {
      char* end = nullptr;
      const double number = std::strtod(field.c_str(), &end);
      line += (field.empty() || *end != '\0' ? field : fmt::format("{:.6g}", number)) + "|";
    }
  }
  return lines;
}

class RandomQueries : public DatabaseTest {
 protected:
  // `terms` are definitions of CREATE TABLE. Half of `indexes` are built on a full table.
  void Run(const std::string& terms, const Lines& indexes) {
    sqlite_.Run(
        "CREATE TABLE cells (tab, row, col, time, value TEXT, number);"
        "CREATE TABLE now (tab, row, col, value TEXT, number, PRIMARY KEY (tab, row, col));"
        "CREATE VIEW keys AS SELECT DISTINCT tab, row FROM now");
    for (const char* table : {"t", "u"}) {
      Hql(
          fmt::format("CREATE TABLE {} (a, b MAX_VERSIONS 1, city TTL 60, hits COUNTER, m, n, "
                      "ACCESS GROUP g (a){})",
                      table, terms));
    }
    for (int round = 0; round < 6 && !HasFailure(); ++round) {
      for (size_t at = 0; at < indexes.size(); ++at) {
        if (static_cast<int>(at % 2) != round) continue;
        for (const char* table : {"t", "u"}) {
          const std::string& index = indexes[at];
          Hql(fmt::format("CREATE {}INDEX i{} ON {} {}", index[0] == '$' ? "SUFFIX " : "", at,
                          table, index.substr(index.find('('))));
        }
      }
      for (int batch = 0; batch < 60; ++batch) Write(maker_.OneIn(3) ? "u" : "t");
      clock().Advance(25s);
      if (round == 2) Hql("COMPACT TYPE = MERGING TABLE t");
      if (round == 4) Reopen();
      Compare();
    }
    EXPECT_GT(lines_compared_, 5000);
  }

  int queries_from_indexes_ = 0;

 private:
  Lines Hql(const std::string& statement, const std::vector<Literal>& parameters = {}) {
    hql::Result result = hql::Session(shared_db()).Execute(statement, {.parameters = parameters});
    summary_ = result.summary;
    Lines lines;
    if (result.cells) {
      for (const CellView& cell : *result.cells) lines.push_back(LineOf(cell));
    }
    if (result.lines) {
      std::ranges::copy(*result.lines, std::back_inserter(lines));
    } else if (result.rows) {
      formats::TextRows rows(*result.rows);
      while (const ResultLine* const row = rows.Next()) lines.push_back(LineOf(*row));
    }
    return lines;
  }

  void Write(const std::string& table) {
    std::vector<Cell> cells;
    const std::string row = maker_.Row();
    for (int count = 1 + maker_.Below(7); count > 0; --count) {
      cells.push_back(Mutation(table, maker_.OneIn(5) ? maker_.Row() : row));
    }
    std::vector<CellView> views(cells.size());
    std::ranges::transform(cells, views.begin(), &Cell::view);
    maker_.OneIn(2) ? db().OpenTable(table)->Write(views)
                    : db().OpenTable(table)->NewWriter()->Write(views);
  }

  // Returns a mutation that has been applied to SQLite.
  Cell Mutation(const std::string& table, const std::string& row) {
    clock().Advance(1ms);
    const std::string column = maker_.Any(QueryMaker::kColumns);
    Cell cell = Cell::CopyOf(formats::SplitColumn(column));
    cell.row = row;
    cell.timestamp = clock().now();
    const std::string of_row =
        fmt::format("FROM cells WHERE tab = '{}' AND row = '{}'", table, row);
    const std::string of_column = fmt::format("{} AND col = '{}'", of_row, column);
    if (maker_.OneIn(40)) {
      sqlite_.Run("DELETE " + of_row);
      return Cell::CopyOf(DeleteRow(row, cell.timestamp));
    }
    if (maker_.OneIn(10)) {
      sqlite_.Run("DELETE " + of_column);
      cell.kind = CellKind::kDeleteColumn;
      return cell;
    }
    const std::string newest = sqlite_.Run("SELECT MAX(time) " + of_column)[0];
    if (maker_.OneIn(6) && !newest.empty() && column != "b" && column != "hits") {
      sqlite_.Run(fmt::format("DELETE {} AND time = {}", of_column, newest));
      return Cell::CopyOf(DeleteVersion(row, cell.family, cell.qualifier, std::stoll(newest)));
    }
    cell.value = column == "hits" ? std::to_string(maker_.Below(4)) : maker_.ValueOf(column);
    const std::string number =
        column == "hits"
            ? fmt::format("{} + (SELECT COALESCE(MAX(number), 0) {})", cell.value, of_column)
        : std::ranges::count(QueryMaker::kNumbers, cell.value) != 0 ? cell.value
                                                                    : "NULL";
    sqlite_.Run(fmt::format("INSERT INTO cells VALUES ('{}', '{}', '{}', {}, {}, {})", table, row,
                            column, cell.timestamp,
                            column == "hits" ? number : "'" + cell.value + "'", number));
    return cell;
  }

  void Compare() {
    sqlite_.Run(
        fmt::format("DELETE FROM cells WHERE col = 'city' AND time < {}; DELETE FROM now;"
                    "INSERT INTO now SELECT tab, row, col, value, number FROM (SELECT *, MAX(time) "
                    "FROM cells GROUP BY tab, row, col)",
                    clock().now() - std::chrono::nanoseconds(60s).count()));
    EXPECT_EQ(Hql("VERIFY INDICES t"), Lines{"ok"});
    for (int query = 0; query < 25 && !HasFailure(); ++query) {
      query % 2 == 0 ? ComparePages(maker_.Cells("")) : CompareInCpp(maker_.CellsInCpp());
      CompareWhole(
          maker_.Cells(fmt::format("LIMIT {} OFFSET {}", 1 + maker_.Below(5), maker_.Below(3))));
      CompareWhole(maker_.Totals(), Rounded);
      query % 4 == 0 ? ComparePages(maker_.Join()) : void(CompareWhole(maker_.Join()));
    }
  }

  Lines CompareWhole(const Twin& query, Lines (*normalised)(Lines) = nullptr) {
    std::string plan;
    for (const std::string& line : Hql("EXPLAIN " + query.hql)) plan += "\n" + line;
    Lines expected = sqlite_.Run(query.sql);
    const Lines found = Hql(query.hql);
    EXPECT_EQ(normalised ? normalised(found) : found, normalised ? normalised(expected) : expected)
        << query.hql << plan;
    lines_compared_ += expected.size();
    queries_from_indexes_ += summary_->counters.seeks != 0 ? 1 : 0;
    return expected;
  }

  void ComparePages(const Twin& query) {
    const Lines expected = CompareWhole(query);
    const int size = 1 + maker_.Below(8) + static_cast<int>(expected.size()) / 40;
    for (const bool backwards : {false, true}) {
      Lines joined;
      for (std::optional<std::string> token = ""; token && joined.size() <= expected.size();) {
        const Lines page =
            Hql(fmt::format("{} LIMIT {} {} ?", query.hql, size, backwards ? "BEFORE" : "AFTER"),
                {*token});
        joined.insert(backwards ? joined.begin() : joined.end(), page.begin(), page.end());
        token = backwards ? summary_->previous_page : summary_->next_page;
      }
      EXPECT_EQ(joined, expected) << query.hql << (backwards ? " backwards" : "") << " in pages of "
                                  << size;
    }
  }

  void CompareInCpp(const Twin& twin) {
    const Lines expected = CompareWhole(twin);
    RowQuery query = twin.query;
    query.limit = 1 + maker_.Below(30);
    Lines found;
    for (query.after = ""; query.after && found.size() <= expected.size();) {
      Selection<CellView> page = db().OpenTable("t")->Select(query);
      for (const CellView& cell : page) found.push_back(LineOf(cell));
      query.after = page.summary()->next_page;
    }
    EXPECT_EQ(found, expected) << "the RowQuery of " << twin.hql;
  }

  QueryMaker maker_{TestSeed()};
  Sqlite sqlite_;
  std::shared_ptr<const QuerySummary> summary_;
  size_t lines_compared_ = 0;
};

AT_EVERY_LOCATION(RandomQueries);

TEST_P(RandomQueries, AgreeWithSqliteWithoutIndexes) {
  Run("", {});
  EXPECT_EQ(queries_from_indexes_, 0);
}

TEST_P(RandomQueries, AgreeWithSqliteOnValueAndQualifierIndexes) {
  Run(", INDEX a, INDEX b, INDEX city, INDEX m, QUALIFIER INDEX m, INDEX n, QUALIFIER INDEX b", {});
  EXPECT_GT(queries_from_indexes_, 100);
}

TEST_P(RandomQueries, AgreeWithSqliteOnAnIndexForEachColumn) {
  Run("", {"(a)", "(b)", "(city)", "(m:x)", "(m:y)", "(n NUMERIC)", "(n)", "$(a)", "$(b)"});
  EXPECT_GT(queries_from_indexes_, 100);
}

TEST_P(RandomQueries, AgreeWithSqliteOnSortedIndexes) {
  Run("", {"(a) ORDER BY n NUMERIC", "(b) ORDER BY n NUMERIC", "(city) ORDER BY n NUMERIC DESC",
           "() ORDER BY n NUMERIC", "(a) ORDER BY b DESC", "(n NUMERIC) ORDER BY b",
           "() ORDER BY b, a DESC", "(m:x) ORDER BY ROW DESC"});
  EXPECT_GT(queries_from_indexes_, 100);
}

TEST_P(RandomQueries, AgreeWithSqliteOnCompositeAndCoveringIndexes) {
  Run(", INDEX m",
      {"(a, b) INCLUDE (n)", "(b, n NUMERIC) INCLUDE (a, m:x)", "(city, a) ORDER BY b INCLUDE (n)",
       "() ORDER BY a INCLUDE (b, n)", "(n NUMERIC, a, b)"});
  EXPECT_GT(queries_from_indexes_, 100);
}

}  // namespace
}  // namespace colonnade::test
