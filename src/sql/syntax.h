#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>
#include "colonnade/hql.h"
#include "model/text.h"

// The syntax tree of queries and changes. It views the text of its statement.
namespace colonnade::sql {

// How deeply expressions and subqueries may be nested. A chain of AND or OR is one level, and one
// of any other operator is a level for each.
inline constexpr int kMaxDepth = 400;
// The levels that each subquery or join counts as, since it takes more of the stack.
inline constexpr int kLevelsPerQuery = 6;

// The name of a table or a column, as it was meant.
struct Name {
  std::string text = {};
  std::string_view source = {};
  std::string qualifier = {};  // Of a column that is written to.
};

struct Query;
using QueryPtr = std::shared_ptr<const Query>;

struct Expr {
  enum class Kind : uint8_t {
    kLiteral,   // Also a parameter. `literal` has it.
    kColumn,    // [table.]name[:qualifier]
    kStar,      // [table.]*
    kOperator,  // `name` is its symbol or its words, such as "<=" or "IS NULL".
    kTuple,     // Values in parentheses, with commas between them.
    kCall,      // `name` is the function's, in upper case.
    kCast,      // To `type`. `name` is CAST or TRY_CAST.
    kSubquery,  // `name` is "", "EXISTS", or "IN" with the probe as the argument.
  };

  Kind kind = Kind::kLiteral;
  std::string name = {};
  std::vector<Expr> arguments = {};
  std::string_view source = {};  // Where it stands in the statement.

  Literal literal = {};
  std::optional<std::string> table = {};
  Pattern qualifier = {};  // kAny if there is none. "family:*" has the empty prefix.
  DataType type = {};
  QueryPtr query = {};
  bool is_distinct = false;  // Of an aggregate.
  int depth = 1;

  // Whether it is that word alone, in any letter case and not in quotes.
  bool IsWord(std::string_view word) const {
    return kind == Kind::kColumn && EqualsIgnoringCase(source, word);
  }
};

// What follows FROM: a table, a subquery, or else a join of two inputs.
struct TableExpr {
  enum class Join : uint8_t { kInner, kLeft, kRight, kFull };

  std::optional<Name> table = {};
  QueryPtr query = {};
  std::optional<Name> alias = {};
  std::vector<Name> column_aliases = {};  // Of a subquery. None leaves its columns their names.
  // It is CELLS(table), or CELLS(table, family).
  bool is_of_versions = false;
  std::optional<Name> family = {};

  Join join = Join::kInner;
  std::vector<TableExpr> inputs = {};
  std::optional<Expr> on = {};
  std::vector<Name> using_columns = {};
  bool is_natural = false;
};

struct SelectItem {
  Expr expr = {};
  std::optional<Name> alias = {};
};

// A SELECT up to its ORDER BY, or a list of VALUES.
struct Select {
  std::string_view source = {};  // Its first word.
  bool follows_union_all = false;
  std::vector<std::vector<Expr>> values = {};

  bool says_cells = false;
  bool is_distinct = false;
  std::vector<SelectItem> items = {};
  std::optional<TableExpr> from = {};
  std::optional<Expr> where = {};
  std::vector<Expr> group_by = {};
  std::optional<Expr> having = {};
};

struct OrderKey {
  Expr expr = {};
  bool descending = false;
  bool nulls_first = true;
  bool is_numeric = false;
};

// A query that WITH names.
struct CommonTable {
  Name name = {};
  std::vector<Name> columns = {};
  QueryPtr query = {};
};

struct Query {
  std::vector<CommonTable> with = {};
  std::vector<Select> selects = {};  // With UNION between them.
  std::vector<OrderKey> order_by = {};
  std::optional<Expr> limit = {};
  std::optional<Expr> offset = {};
};

// A query that is a statement, with the options that only such a one may have.
struct Retrieval {
  enum class Explain : uint8_t { kNo, kPlan, kAnalyze };

  Query query = {};
  Explain explain = Explain::kNo;
  // All of the query that decides its rows and their order.
  std::string_view identity = {};
  std::optional<Name> after = {};
  std::optional<Name> before = {};

  // These are as in a ScanSpec.
  int32_t versions = 0;
  int64_t cell_offset = 0;
  int64_t cell_limit = 0;
  int64_t cell_limit_per_family = 0;
  bool do_not_cache = false;
  // The first option that only a query of cells can follow, if there is one.
  std::string_view cell_option = {};

  // These are for whoever holds the result.
  hql::CellFormat format = {};
  std::optional<std::string> file = {};
  // The strings that the word TIMESTAMP is compared with.
  std::vector<std::string> times = {};
};

// SHOW TABLES WITH SIZES.
struct ShowSizes {};

struct SetClause {
  Name column = {};
  Expr value = {};
};

struct OnConflict {
  std::vector<Name> columns = {};      // Those of the key or of a unique index. None is any.
  std::vector<SetClause> update = {};  // None is DO NOTHING.
  std::optional<Expr> where = {};
};

struct Insert {
  Name table = {};
  std::vector<Name> columns = {};
  Query rows = {};
  std::optional<OnConflict> on_conflict = {};
  bool in_batches = false;
};

// An UPDATE or, if it sets nothing, a DELETE.
struct Change {
  TableExpr target = {};
  std::vector<SetClause> set = {};
  std::optional<Expr> where = {};
  bool in_batches = false;
};

struct Truncate {
  Name table = {};
};

struct CreateTableAs {
  Name table = {};
  bool if_not_exists = false;
  Query rows = {};
};

using Statement = std::variant<Retrieval, ShowSizes, Insert, Change, Truncate, CreateTableAs>;

}  // namespace colonnade::sql
