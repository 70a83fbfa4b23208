#include "sql/bind/cells.h"

#include <fmt/core.h>

#include <algorithm>

#include "sql/bind/from.h"
#include "sql/bind/select.h"
#include "sql/bind/where.h"

namespace colonnade::sql {
namespace {

using Kind = Expr::Kind;

bool IsBareOperator(const Expr& expr, std::string_view name) {
  return expr.kind == Kind::kOperator && expr.name == name &&
         expr.arguments.front().source.data() == expr.source.data();
}

// Whether it is one of Hypertable's column predicates.
bool IsPredicate(const Expr& test) {
  constexpr std::string_view kNames[] = {"=", "=^", "=~", "EXISTS", "REGEXP"};
  return std::ranges::count(kNames, test.name) != 0 && !test.arguments.empty() &&
         !test.source.starts_with('(') && !test.arguments.front().IsWord("ROW") &&
         !test.arguments.front().IsWord("TIMESTAMP") && !test.arguments.back().literal.is_number;
}

bool TestsRowOrTime(const Expr& test) {
  return test.IsWord("ROW") || test.IsWord("TIMESTAMP") ||
         std::ranges::any_of(test.arguments, TestsRowOrTime);
}

// Hypertable reads "ROW > 'a' AND x = '1' OR y = '2'" with the OR first, and SQL with the AND.
// Returns whether the condition has that form, which is the one mixture of the two that Hypertable
// takes.
bool IsAmbiguous(const Expr& where) {
  if (!IsBareOperator(where, "OR")) return false;
  bool is_mixed = false;
  for (const Expr& operand : where.arguments) {
    if (IsPredicate(operand)) continue;
    const bool is_first = &operand == &where.arguments.front();
    if (!IsBareOperator(operand, "AND") || (!is_first && &operand != &where.arguments.back()))
      return false;
    const std::span<const Expr> tests = operand.arguments;
    if (!IsPredicate(is_first ? tests.back() : tests.front()) ||
        !std::ranges::all_of(tests.subspan(is_first ? 0 : 1, tests.size() - 1), TestsRowOrTime))
      return false;
    is_mixed = true;
  }
  return is_mixed;
}

bool HasFormOfCells(const Query& query) {
  const Select& select = query.selects.front();
  return query.with.empty() && query.selects.size() == 1 && select.from && select.from->table &&
         !select.from->is_of_versions && !select.is_distinct && select.group_by.empty() &&
         !select.having;
}

// Returns the selected columns, of which "*" has none, or nullopt if anything else is selected.
std::optional<std::vector<ColumnSelector>> ColumnsOf(std::span<const SelectItem> items,
                                                     const Scope& scope) {
  std::vector<ColumnSelector> columns;
  const Expr& first = items.front().expr;
  if (items.size() == 1 && first.kind == Kind::kStar)
    return !first.table || EqualsIgnoringCase(*first.table, scope.columns().front().table)
               ? std::optional(columns)
               : std::nullopt;
  for (const SelectItem& item : items) {
    const std::optional<Expr> quoted = scope.AsQuotedColumn(item.expr);
    const Expr& expr = quoted ? *quoted : item.expr;
    if (item.alias || expr.kind != Kind::kColumn) return std::nullopt;
    const ScopeColumn* const column = scope.Find(expr);
    if (column == nullptr) scope.FailToFind(expr.table, expr.name, expr.source);
    if (column->is_whole_key || (column->is_of_families() && column->position == 0))
      return std::nullopt;
    scope.binder().At(expr.source,
                      [&] { return scope.binder().patterns().Compile(expr.qualifier); });
    columns.push_back({column->name, expr.qualifier});
  }
  return columns;
}

std::vector<query::OrderKey> BindOrder(const Query& query, const Scope& scope) {
  const std::vector<SelectItem>& items = query.selects.front().items;
  const ExprBinder in{scope, "ORDER BY of a list of columns"};
  std::vector<query::OrderKey> order;
  for (const OrderKey& key : query.order_by) {
    const std::optional<size_t> position = PositionIn(items.size(), key.expr, scope.binder());
    if (position && items[*position].expr.kind == Kind::kStar)
      scope.binder().Fail(Code::kInvalidArgument, key.expr.source,
                          "the columns of * have no positions here: name one");
    order.push_back(in.BindOrder(key, in.BindSubject(position ? items[*position].expr : key.expr)));
  }
  return order;
}

// Unless `are_canonical`, the cells are shown as they are stored.
std::vector<hql::Heading> HeadingsOf(std::vector<ColumnSelector> columns, const TableShape& shape,
                                     bool are_canonical) {
  if (columns.empty()) {
    for (const Family& family : shape.columns()) {
      if (family.id != 0) columns.push_back({family.name});
    }
  }
  std::vector<hql::Heading> headings;
  for (ColumnSelector& column : columns) {
    const Pattern qualifier = column.qualifier == Pattern() ? Pattern::Exact("") : column.qualifier;
    const auto [type, encoding] = shape.TypeOf(*shape.Find(column.family), qualifier);
    headings.push_back(
        {std::move(column), are_canonical || encoding == Encoding::kText ? type : DataType()});
  }
  return headings;
}

std::optional<BoundCells> TryToBind(const Retrieval& retrieval, Binder& binder) {
  if (!HasFormOfCells(retrieval.query)) return std::nullopt;
  const Select& select = retrieval.query.selects.front();
  const Binder::NamedTable& table = binder.OpenTable(*select.from->table);
  const TableShape& shape = table.store->shape();
  if (shape.is_typed() && !select.says_cells && retrieval.cell_option.empty()) return std::nullopt;
  Scope scope(binder, nullptr);
  const query::Source source = BindFrom(*select.from, scope, nullptr);
  std::optional<std::vector<ColumnSelector>> columns = ColumnsOf(select.items, scope);
  if (!columns) return std::nullopt;
  if (select.where && IsAmbiguous(*select.where))
    binder.Fail(
        Code::kHqlParseError, select.where->source,
        "HQL reads this mixture of AND and OR the other way round, so it needs parentheses");

  const hql::CellFormat& format = retrieval.format;
  const bool as_rows =
      !select.says_cells && !format.timestamps && !format.revisions && retrieval.versions <= 1;
  const bool has_whole_rows = as_rows && retrieval.cell_offset == 0 && retrieval.cell_limit == 0;
  std::optional<std::vector<hql::Heading>> headings;
  if (as_rows)
    headings = format.keys_only ? std::vector<hql::Heading>()
                                : HeadingsOf(*columns, shape, has_whole_rows);
  const query::ExprPtr where = BindWhere(select.where, {scope, "WHERE"}, source);
  source.table->cells = std::make_shared<const CellChoice>(
      CellChoice{*std::move(columns), source.table->times, as_rows ? 1 : retrieval.versions,
                 retrieval.cell_limit_per_family, format.keys_only, has_whole_rows});
  std::vector<query::OrderKey> order = BindOrder(retrieval.query, scope);
  query::PageRequest page = OrderingOf(retrieval, scope).page;
  if (page.offset != 0 && retrieval.cell_offset != 0)
    binder.Fail(Code::kHqlParseError, retrieval.query.offset->source,
                "OFFSET and CELL_OFFSET exclude each other");
  if (!page.wants_all()) page.scope = binder.ScopeOfTokens(retrieval.identity);
  binder.ReserveWorkspace();
  return BoundCells{{source.table,
                     where,
                     std::move(order),
                     std::move(page),
                     {retrieval.cell_offset, retrieval.cell_limit}},
                    std::move(headings),
                    table.path};
}

}  // namespace

std::optional<BoundCells> BindCells(const Retrieval& retrieval, Binder& binder) {
  std::optional<BoundCells> bound = TryToBind(retrieval, binder);
  if (bound || retrieval.cell_option.empty()) return bound;
  binder.Fail(Code::kInvalidArgument, retrieval.cell_option,
              "this option is for a query that only lists columns of one table: use CELLS(table) "
              "to query versions");
}

}  // namespace colonnade::sql
