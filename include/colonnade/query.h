#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "colonnade/cell.h"
#include "colonnade/condition.h"
#include "colonnade/scan_spec.h"
#include "colonnade/stream.h"

#pragma GCC visibility push(default)

// Row queries as values. docs/queries.md has the rules, and the same queries in HQL.
namespace colonnade {

class Table;

// One column of a row.
struct ColumnName {
  std::string family = {};
  std::string qualifier = {};

  bool operator==(const ColumnName&) const = default;
};

// Something that a row, or a group of rows, has one value of.
struct Term {
  // The numbers are sent, and never change.
  enum class Kind : uint8_t {
    kValue = 0,  // The column's current value.
    kRow = 1,    // The row key.
    // The totals. The last four skip values that are no numbers, and are missing if all are.
    kCountRows = 2,
    kCount = 3,  // The rows that have the column.
    kSum = 4,    // Exact, decimals included.
    kMin = 5,
    kMax = 6,
    kAverage = 7,
  };

  Kind kind = Kind::kValue;
  ColumnName column = {};
  Side side = Side::kLeft;

  static Term Value(std::string family, std::string qualifier = {}, Side side = Side::kLeft) {
    return {Kind::kValue, {std::move(family), std::move(qualifier)}, side};
  }
  static Term Row(Side side = Side::kLeft) { return {Kind::kRow, {}, side}; }
  static Term CountRows() { return {Kind::kCountRows}; }

  bool is_total() const { return kind >= Kind::kCountRows; }
  bool operator==(const Term&) const = default;
};

// In ascending order a missing value comes first, as does one that is no number under `numeric`.
// Counters and totals always sort as numbers.
struct SortKey {
  Term term = {};
  bool numeric = false;
  bool descending = false;
  bool from_end = false;  // Bytes are compared from the last to the first, as in a suffix index.

  bool operator==(const SortKey&) const = default;
};

// Pairs the rows of the queried table, on the left, with those of another of the same database.
struct TableJoin {
  // The numbers are sent, and never change.
  enum class Kind : uint8_t { kInner = 0, kLeft = 1, kRight = 2, kFull = 3, kCross = 4 };

  Kind kind = Kind::kInner;
  std::shared_ptr<Table> table = {};
  // What must be equal, as bytes, unless the kind is kCross: a column of each table, or without
  // one its row key.
  std::optional<ColumnName> left = {};
  std::optional<ColumnName> right = {};
};

// Selects the rows that meet a condition. An index changes the cost, never the answer.
//
//   for (const CellView& cell : people->Select({.where = Where("city") == "Oslo",
//                                               .order_by = {{Term::Value("name")}},
//                                               .limit = 20})) { ... }
struct RowQuery {
  // For Table::Select(): a union, and empty is every family. A row with no cell to return is
  // neither returned nor counted by `offset` and `limit`.
  std::vector<ColumnSelector> columns = {};

  // For Table::SelectLines(): the fields of each line. There is a line for each row or joined
  // pair; with `group_by`, for each group; and with totals alone, a single one.
  std::vector<Term> fields = {};
  std::optional<TableJoin> join = {};

  Condition where = {};
  std::vector<Term> group_by = {};
  // Ties are broken by the row key, or by `group_by`, in the direction of the last key.
  std::vector<SortKey> order_by = {};

  // These count rows or lines, from the token if there is one. A limit of 0 is none.
  int64_t offset = 0;
  int64_t limit = 0;
  // At most one: a token from the QuerySummary of this query, which may have had other limits and
  // offsets (else kBadToken). A page keeps the query's order either way. An empty `after` gives
  // the first page, and an empty `before` the last.
  std::optional<std::string> after = {};
  std::optional<std::string> before = {};

  // These shape the cells of Select(), as in ScanSpec. The condition does not see them.
  std::optional<Timestamp> start_time = {};
  std::optional<Timestamp> end_time = {};
  int32_t versions = 0;
  int64_t cell_offset = 0;
  int64_t cell_limit = 0;
  int64_t cell_limit_per_family = 0;
  bool keys_only = false;

  bool do_not_cache = false;
};

// The fields of one line, as RowQuery::fields lists them. Numbers are in decimal.
struct ResultLine {
  std::vector<std::optional<std::string_view>> fields = {};
};

// The work of a read, which tests and tuning can rely on where time would be noisy.
struct ReadCounters {
  int64_t seeks = 0;         // In indexes.
  int64_t entries = 0;       // Of indexes, looked at.
  int64_t rows_fetched = 0;  // Of tables, scanned or looked up.

  ReadCounters& operator+=(const ReadCounters& more) {
    return *this = {seeks + more.seeks, entries + more.entries, rows_fetched + more.rows_fetched};
  }
  bool operator==(const ReadCounters&) const = default;
};

struct QuerySummary {
  // Tokens for RowQuery::after and RowQuery::before, each absent if the page is the last in that
  // direction, is empty, or has a `cell_limit`. A token is printable, holds no state in the
  // database, and stays valid when its row is deleted, an index comes or goes, or the database is
  // reopened.
  std::optional<std::string> next_page = {};
  std::optional<std::string> previous_page = {};
  ReadCounters counters = {};
};

// The cells or lines of a row query. Their bytes last until the next move.
template <class Row>
class Selection : public Stream<Row> {
 public:
  Selection(BatchIteratorPtr<Row> source, std::shared_ptr<const QuerySummary> summary)
      : Stream<Row>(std::move(source)), summary_(std::move(summary)) {}

  // Filled in when the stream has been read to its end. It may be kept beyond the stream.
  const std::shared_ptr<const QuerySummary>& summary() const { return summary_; }

 private:
  std::shared_ptr<const QuerySummary> summary_;
};

}  // namespace colonnade

#pragma GCC visibility pop
