#include <fmt/core.h>
#include <algorithm>
#include "query/planner.h"
#include "sql/parse/grammar.h"

namespace colonnade::sql {
namespace {

using Join = TableExpr::Join;

std::optional<Name> ParseAlias(Input& in) {
  if (in.Accept("AS"))
    return in.Sees(Token::Kind::kWord) && !in.Sees("FROM")
               ? Name{std::string(in.Peek().text), in.Take().text}
               : in.TakeTableName();
  return in.SeesName() && !SeesOption(in) ? std::optional(in.TakeName("an alias")) : std::nullopt;
}

// Reads the tables of one FROM, and counts them.
class FromParser {
 public:
  explicit FromParser(Input& in) : in_(in) {}

  // A comma binds less tightly than JOIN.
  TableExpr ParseList() {
    TableExpr all = ParseJoins();
    while (in_.Accept(",")) all = Joined(Join::kInner, std::move(all), ParseJoins());
    return all;
  }

 private:
  static TableExpr Joined(Join kind, TableExpr left, TableExpr right) {
    TableExpr join{.join = kind};
    join.inputs.push_back(std::move(left));
    join.inputs.push_back(std::move(right));
    return join;
  }

  std::optional<Join> AcceptJoin() {
    if (in_.Accept("JOIN") || in_.Accept("INNER JOIN")) return Join::kInner;
    for (const auto& [word, kind] :
         {std::pair("LEFT", Join::kLeft), std::pair("RIGHT", Join::kRight),
          std::pair("FULL", Join::kFull)}) {
      if (!in_.Accept(word)) continue;
      in_.Accept("OUTER");
      in_.Expect("JOIN");
      return kind;
    }
    return std::nullopt;
  }

  TableExpr ParseJoins() {
    TableExpr left = ParseOne();
    while (true) {
      const bool is_cross = in_.Accept("CROSS JOIN");
      const bool is_natural = !is_cross && in_.Accept("NATURAL");
      const std::optional<Join> kind = is_cross ? Join::kInner : AcceptJoin();
      if (!kind && is_natural) in_.FailExpecting("JOIN");
      if (!kind) return left;
      left = Joined(*kind, std::move(left), ParseOne());
      left.is_natural = is_natural;
      if (is_cross || is_natural) continue;
      if (in_.Accept("USING")) {
        left.using_columns = in_.TakeColumns();
      } else if (in_.Accept("ON")) {
        left.on = ParseExpr(in_);
      } else {
        in_.FailExpecting("ON or USING");
      }
    }
  }

  TableExpr ParseOne() {
    if (in_.Sees("(") && !SeesQuery(in_, 1) && !SeesCompoundQuery(in_, 1)) {
      const Input::Nesting nesting(in_, kLevelsPerQuery);
      in_.Take();
      TableExpr inner = ParseList();
      in_.Expect(")");
      return inner;
    }
    if (++tables_ > query::kMaxJoinedTables) {
      in_.Fail(in_.Peek(), fmt::format("FROM takes at most {} tables", query::kMaxJoinedTables),
               Code::kLimitExceeded);
    }
    in_.Refuse("LATERAL", "LATERAL");
    if (in_.Accept("CELLS (")) return ParseVersions();
    if (!in_.Accept("(")) return ParseNamedTable(in_);
    TableExpr subquery{.query = std::make_shared<const Query>(ParseQuery(in_))};
    in_.Expect(")");
    subquery.alias = ParseAlias(in_);
    if (subquery.alias && in_.Sees("(")) subquery.column_aliases = in_.TakeColumns();
    return subquery;
  }

  TableExpr ParseVersions() {
    TableExpr versions{.table = in_.TakeTableName(), .is_of_versions = true};
    if (in_.Accept(",")) versions.family = in_.TakeTableName();
    in_.Expect(")");
    versions.alias = ParseAlias(in_);
    return versions;
  }

  Input& in_;
  size_t tables_ = 0;
};

SelectItem ParseItem(Input& in) {
  if (in.Sees("*")) return {{.kind = Expr::Kind::kStar, .source = in.Take().text}};
  SelectItem item{ParseExpr(in)};
  if (item.expr.kind != Expr::Kind::kStar) item.alias = ParseAlias(in);
  return item;
}

std::vector<Expr> ParseRow(Input& in) {
  in.Expect("(");
  std::vector<Expr> row = ParseList(in, [&in] { return ParseExpr(in); });
  in.Expect(")");
  return row;
}

// Takes CELLS or ROWS, unless what follows shows it to be the name of a column.
bool AcceptKindOfResult(Input& in, std::string_view word) {
  if (!in.Sees(word)) return false;
  const auto goes_on_with = [&in](std::string_view next) {
    return in.Sees(next, 1) && !in.Sees(",", 2) && !in.Sees("FROM", 2);
  };
  constexpr std::string_view kOperators[] = {"AS", "IS",      "IN",   "NOT",  "AND",
                                             "OR", "BETWEEN", "LIKE", "ILIKE"};
  const bool has_item = (in.Sees("*", 1) && in.Sees("FROM", 2)) ||
                        in.Sees(Token::Kind::kString, 1) ||
                        (in.Sees(Token::Kind::kWord, 1) && !in.Sees("FROM", 1) &&
                         std::ranges::none_of(kOperators, goes_on_with));
  return has_item && in.Accept(word);
}

Select ParseSelect(Input& in) {
  Select select{.source = in.Peek().text};
  if (in.Accept("VALUES")) {
    select.values = ParseList(in, [&in] { return ParseRow(in); });
    return select;
  }
  if (in.Accept("(")) {
    select.items.push_back({{.kind = Expr::Kind::kStar, .source = select.source}});
    select.from = {.query = std::make_shared<const Query>(ParseQuery(in))};
    in.Expect(")");
    return select;
  }
  in.Expect("SELECT");
  in.Refuse("DISTINCT ON", "DISTINCT ON");
  select.says_cells = AcceptKindOfResult(in, "CELLS");
  if (!select.says_cells) AcceptKindOfResult(in, "ROWS");
  select.is_distinct = !in.SeesColumn() && !in.Accept("ALL") && in.Accept("DISTINCT");
  select.items = ParseList(in, [&in] { return ParseItem(in); });
  if (select.items.back().expr.kind == Expr::Kind::kStar && !in.Sees("FROM")) in.Expect("FROM");
  if (in.Accept("FROM")) select.from = FromParser(in).ParseList();
  if (in.Accept("WHERE")) select.where = ParseExpr(in);
  if (select.where && in.Sees(","))
    in.Fail(
        "a condition has no comma, and CELL belongs in a SELECT that keeps to HQL's "
        "grammar");
  if (in.Accept("GROUP BY")) select.group_by = ParseList(in, [&in] { return ParseExpr(in); });
  if (in.Accept("HAVING")) select.having = ParseExpr(in);
  in.Refuse("WINDOW", "window functions");
  return select;
}

CommonTable ParseCommonTable(Input& in) {
  CommonTable table{in.TakeName("a name for the query")};
  if (in.Sees("(")) table.columns = in.TakeColumns();
  in.Expect("AS (");
  table.query = std::make_shared<const Query>(ParseQuery(in));
  in.Expect(")");
  return table;
}

OrderKey ParseOrderKey(Input& in) {
  OrderKey key{ParseExpr(in)};
  in.Refuse("COLLATE", "collations: order by LOWER(...) instead");
  key.is_numeric = in.Accept("NUMERIC");
  key.descending = !in.Accept("ASC") && in.Accept("DESC");
  key.nulls_first = in.Accept("NULLS FIRST") || (!in.Accept("NULLS LAST") && !key.descending);
  return key;
}

}  // namespace

bool SeesQuery(Input& in, size_t ahead) {
  return in.Sees("SELECT", ahead) || in.Sees("WITH", ahead) || in.Sees("VALUES", ahead);
}

bool SeesCompoundQuery(Input& in, size_t ahead) {
  if (!in.Sees("(", ahead) || !SeesQuery(in, ++ahead)) return false;
  for (int open = 1; open > 0 && !in.Sees(Token::Kind::kEnd, ahead); ++ahead) {
    if (in.Sees("(", ahead)) ++open;
    if (in.Sees(")", ahead)) --open;
  }
  constexpr std::string_view kSequels[] = {"UNION",    "INTERSECT", "EXCEPT",
                                           "ORDER BY", "LIMIT",     "OFFSET"};
  return std::ranges::any_of(kSequels, [&](std::string_view next) { return in.Sees(next, ahead); });
}

TableExpr ParseNamedTable(Input& in) {
  return {.table = in.TakeTableName(), .alias = ParseAlias(in)};
}

Query ParseUnlimitedQuery(Input& in) {
  const Input::Nesting nesting(in, kLevelsPerQuery);
  Query query;
  in.Refuse("WITH RECURSIVE", "recursive queries");
  if (in.Accept("WITH")) query.with = ParseList(in, [&in] { return ParseCommonTable(in); });
  query.selects.push_back(ParseSelect(in));
  while (in.Accept("UNION")) {
    const bool keeps_repeats = !in.Accept("DISTINCT") && in.Accept("ALL");
    query.selects.push_back(ParseSelect(in));
    query.selects.back().follows_union_all = keeps_repeats;
  }
  in.Refuse("INTERSECT", "INTERSECT: use IN or a join");
  in.Refuse("EXCEPT", "EXCEPT: use NOT IN or a LEFT JOIN");
  if (in.Accept("ORDER BY")) query.order_by = ParseList(in, [&in] { return ParseOrderKey(in); });
  return query;
}

Query ParseQuery(Input& in) {
  Query query = ParseUnlimitedQuery(in);
  if (in.Accept("LIMIT")) query.limit = ParseExpr(in);
  if (in.Accept("OFFSET")) query.offset = ParseExpr(in);
  if (SeesOption(in)) in.Fail("only a query that is a statement by itself takes this option");
  return query;
}

}  // namespace colonnade::sql
