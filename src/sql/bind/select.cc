#include "sql/bind/select.h"

#include <fmt/core.h>
#include <algorithm>
#include <utility>
#include "model/text.h"
#include "query/cast.h"
#include "sql/bind/expressions.h"
#include "sql/bind/from.h"
#include "sql/bind/grouping.h"
#include "sql/bind/names.h"
#include "sql/bind/where.h"

namespace colonnade::sql {
namespace {

using query::ExprPtr;

std::optional<int64_t> BindCount(const std::optional<Expr>& expr, std::string_view clause,
                                 const Scope& scope) {
  if (!expr) return std::nullopt;
  const ExprPtr count = scope.binder().At(expr->source, [&] {
    return query::Cast(ExprBinder{scope, clause}.Bind(*expr), {TypeKind::kInteger});
  });
  if (count->is_constant() && !count->constant.is_null() && count->constant.integer() >= 0)
    return count->constant.integer();
  scope.binder().Fail(Code::kInvalidArgument, expr->source,
                      fmt::format("{} takes a whole number that is not negative", clause));
}

bool HasOnlyTables(const query::Source& source) {
  return source.table ||
         (!source.inputs.empty() && std::ranges::all_of(source.inputs, HasOnlyTables));
}

// A selected column.
struct Item {
  std::string name;
  ExprPtr value;
  std::string_view source;
  std::string heading = {};
  const Expr* written = nullptr;  // Null for a column of a "*".
};

// Binds the clauses of a SELECT in the order in which SQL defines them, and then plans them.
class SelectBinder {
 public:
  SelectBinder(const Select& select, const Ordering& ordering, const Scope& scope,
               const CommonTables* common_tables)
      : select_(select),
        ordering_(ordering),
        scope_(scope),
        binder_(scope.binder()),
        common_tables_(common_tables),
        grouping_(scope) {}

  BoundQuery Bind(const query::Source& source) {
    if (select_.says_cells)
      binder_.Fail(Code::kInvalidArgument, select_.source,
                   "SELECT CELLS takes only a list of columns of one table: use CELLS(table)");
    for (const SelectItem& item : select_.items) AddItem(item);
    const ExprPtr where = BindWhere(select_.where, In("WHERE", /*takes_aggregates=*/false), source);
    for (const Expr& key : select_.group_by)
      binder_.At(key.source, [&] { grouping_.AddKey(BindGroupKey(key)); });
    ExprPtr having = In("HAVING", /*takes_aggregates=*/true).BindCondition(select_.having);
    if (ordering_.keys.size() > kMaxResultColumns) FailTooWide(ordering_.keys.back().expr.source);
    for (const OrderKey& key : ordering_.keys) sorted_.push_back(BindOrderKey(key.expr));

    const bool is_grouped = !select_.group_by.empty() || !grouping_.aggregates().empty() || having;
    if (!is_grouped && !select_.is_distinct) {
      const query::Page page = PageOf(
          HasOnlyTables(source) ? std::optional(KeysOfTables()) : std::nullopt, !source.table);
      return Projected(page.Cut(query::PlanSource(source, where, Values(), page.window())));
    }
    query::PlanPtr rows =
        is_grouped ? PlanGroups(source, where, having) : query::PlanSource(source, where, Values());
    if (select_.is_distinct) rows = PlanDistinct(std::move(rows));
    const query::Page page =
        PageOf(select_.is_distinct ? Values() : grouping_.Keys(), /*is_join=*/false);
    return Projected(page.Cut(query::Sort(std::move(rows), page.window())));
  }

 private:
  ExprBinder In(std::string_view clause, bool takes_aggregates) {
    return {scope_, clause, common_tables_,
            clause == "SELECT" ? std::span<const SelectItem>() : select_.items,
            takes_aggregates ? &grouping_.aggregates() : nullptr};
  }

  [[noreturn]] void FailTooWide(std::string_view at) const {
    binder_.Fail(
        Code::kLimitExceeded, at,
        fmt::format("a SELECT has at most {} columns, and sorts by as many", kMaxResultColumns));
  }

  void Add(Item item) {
    if (items_.size() == kMaxResultColumns) FailTooWide(item.source);
    items_.push_back(std::move(item));
  }

  // Returns a column as an item. Those of a table of families are headed as HQL spells them.
  Item ItemOf(const ScopeColumn& column, const std::string& qualifier,
              std::string_view source) const {
    Item item{column.is_whole_key ? "ROW" : column.name, scope_.ValueOf(column, qualifier, source),
              source};
    if (!qualifier.empty()) item.name += ":" + qualifier;
    if (!column.is_of_families()) return item;
    if (column.position == 0) item.name = "row";
    item.heading = item.value->name;
    return item;
  }

  void AddItem(const SelectItem& selected) {
    const Expr& expr = selected.expr;
    if (expr.kind == Expr::Kind::kStar) return AddStar(expr);
    const std::optional<Expr> quoted = selected.alias ? std::nullopt : scope_.AsQuotedColumn(expr);
    const Expr& meant = quoted ? *quoted : expr;
    Item item{std::string(expr.source), In("SELECT", /*takes_aggregates=*/true).Bind(meant),
              expr.source};
    if (selected.alias) {
      item.name = selected.alias->text;
    } else if (meant.kind == Expr::Kind::kColumn) {
      item = ItemOf(*scope_.Find(meant), meant.qualifier.text, expr.source);
    } else if (meant.kind == Expr::Kind::kCall && query::AggregateNamed(meant.name) &&
               ReadsFamilies()) {
      item.heading = item.value->name;
    }
    if (!quoted) item.written = &expr;
    Add(std::move(item));
  }

  void AddStar(const Expr& star) {
    const size_t before = items_.size();
    for (const ScopeColumn& column : scope_.columns()) {
      const bool is_meant =
          star.table ? EqualsIgnoringCase(column.table, *star.table) : !column.needs_table;
      if (is_meant && column.is_in_star) Add(ItemOf(column, {}, star.source));
    }
    if (items_.size() != before) return;
    if (star.table) scope_.FailToFind(star.table, "*", star.source);
    binder_.Fail(Code::kInvalidArgument, star.source, "* needs a FROM with columns");
  }

  bool ReadsFamilies() const {
    return std::ranges::any_of(scope_.columns(), &ScopeColumn::is_of_families);
  }

  ExprPtr BindGroupKey(const Expr& key) {
    const std::optional<size_t> position = PositionIn(items_.size(), key, binder_);
    if (position && items_[*position].written == nullptr) return items_[*position].value;
    const ExprBinder in = In("GROUP BY", /*takes_aggregates=*/false);
    return position ? in.Bind(*items_[*position].written) : in.BindSubject(key);
  }

  // A bare name is first that of a selected column.
  ExprPtr BindOrderKey(const Expr& key) {
    if (const std::optional<size_t> position = PositionIn(items_.size(), key, binder_))
      return items_[*position].value;
    if (key.kind == Expr::Kind::kColumn && !key.table && key.qualifier == Pattern()) {
      std::vector<std::string> names;
      for (const Item& item : items_) names.push_back(item.name);
      const std::vector<size_t> found = Matching(names, key.name);
      for (const size_t other : found) {
        if (IsSame(*items_[other].value, *items_[found.front()].value)) continue;
        binder_.Fail(Code::kInvalidArgument, key.source,
                     fmt::format("{} is ambiguous: several selected columns have that name",
                                 Quoted(key.name)));
      }
      if (!found.empty()) return items_[found.front()].value;
    }
    return In("ORDER BY", /*takes_aggregates=*/true).BindSubject(key);
  }

  std::vector<ExprPtr> Values() const {
    std::vector<ExprPtr> values;
    values.reserve(items_.size());
    for (const Item& item : items_) values.push_back(item.value);
    return values;
  }

  // Returns the keys of the tables, in the order in which FROM names those.
  std::vector<ExprPtr> KeysOfTables() const {
    std::vector<ExprPtr> keys;
    const query::TableSource* last = nullptr;
    for (const ScopeColumn& column : scope_.columns()) {
      if (column.source && std::exchange(last, column.source.get()) != column.source.get())
        std::ranges::copy(column.source->Key(), std::back_inserter(keys));
    }
    return keys;
  }

  // These two leave the items and the sort keys as expressions of the rows that they return.

  query::PlanPtr PlanGroups(const query::Source& source, const ExprPtr& where, ExprPtr having) {
    for (Item& item : items_) item.value = grouping_.OfGroups(item.value, item.source);
    for (size_t at = 0; at < sorted_.size(); ++at)
      sorted_[at] = grouping_.OfGroups(sorted_[at], ordering_.keys[at].expr.source);
    if (having) having = grouping_.OfGroups(having, select_.having->source);
    return query::Filter(grouping_.Plan(source, where), std::move(having));
  }

  query::PlanPtr PlanDistinct(query::PlanPtr rows) {
    const std::vector<ExprPtr> values = Values();
    std::vector<query::Assignment> keys;
    for (Item& item : items_) {
      keys.push_back({binder_.NewSlot(), item.value});
      item.value = query::ColumnExpr(keys.back().column(), item.name);
    }
    for (size_t at = 0; at < sorted_.size(); ++at) {
      const auto same = std::ranges::find_if(
          values, [&](const ExprPtr& value) { return IsSame(*value, *sorted_[at]); });
      if (same == values.end())
        binder_.Fail(Code::kInvalidArgument, ordering_.keys[at].expr.source,
                     "with DISTINCT, ORDER BY takes only what is selected");
      sorted_[at] = items_[same - values.begin()].value;
    }
    binder_.ReserveWorkspace();
    return query::Aggregate(std::move(rows), std::move(keys), {});
  }

  // Page tokens need an order without ties, so the result of a statement is also sorted by
  // `distinct`, in which no two of its rows agree, if that is known. A table of families always has
  // that order. A join without ORDER BY gets it only if it asks for a page by token, since a sort
  // of it may be large.
  query::Page PageOf(const std::optional<std::vector<ExprPtr>>& distinct, bool is_join) {
    std::vector<query::OrderKey> order;
    for (size_t at = 0; at < sorted_.size(); ++at)
      order.push_back(
          In("ORDER BY", /*takes_aggregates=*/false).BindOrder(ordering_.keys[at], sorted_[at]));
    query::PageRequest page = ordering_.page;
    const bool has_token = page.after || page.before;
    const bool is_paged = has_token || (!page.wants_all() && !(is_join && order.empty()));
    if (has_token && !distinct) {
      binder_.Fail(Code::kNotImplemented,
                   (page.after ? ordering_.statement->after : ordering_.statement->before)->source,
                   "page tokens need rows that have keys, so none come from a subquery, a UNION or "
                   "CELLS: test the sorted columns in WHERE");
    }
    if (ordering_.statement != nullptr && distinct && (is_paged || ReadsFamilies())) {
      query::BreakTies(*distinct, order);
      if (!page.wants_all()) page.scope = binder_.ScopeOfTokens(ordering_.statement->identity);
    }
    if (!order.empty()) binder_.ReserveWorkspace();
    return {std::move(order), std::move(page)};
  }

  BoundQuery Projected(query::PlanPtr rows) const {
    BoundQuery bound;
    std::vector<query::Assignment> assignments;
    for (const Item& item : items_) {
      assignments.push_back({binder_.NewSlot(), item.value});
      bound.outputs.push_back({item.name, assignments.back().column(), item.heading});
    }
    bound.plan = query::Project(std::move(rows), std::move(assignments));
    return bound;
  }

  const Select& select_;
  const Ordering& ordering_;
  const Scope& scope_;
  Binder& binder_;
  const CommonTables* const common_tables_;
  Grouping grouping_;
  std::vector<Item> items_;
  std::vector<ExprPtr> sorted_;  // The value of each key of ORDER BY.
};

}  // namespace

Ordering OrderingOf(const Query& query, const Scope& scope) {
  return {query.order_by,
          {BindCount(query.offset, "OFFSET", scope).value_or(0),
           BindCount(query.limit, "LIMIT", scope)}};
}

Ordering OrderingOf(const Retrieval& retrieval, const Scope& scope) {
  Ordering ordering = OrderingOf(retrieval.query, scope);
  if (retrieval.after) ordering.page.after = retrieval.after->text;
  if (retrieval.before) ordering.page.before = retrieval.before->text;
  ordering.statement = &retrieval;
  return ordering;
}

std::optional<size_t> PositionIn(size_t selected, const Expr& key, const Binder& binder) {
  const bool is_number = key.kind == Expr::Kind::kLiteral && key.literal.is_number;
  const std::optional<int64_t> position = is_number ? ParseInteger(key.source) : std::nullopt;
  if (!position) return std::nullopt;
  if (*position >= 1 && std::cmp_less_equal(*position, selected)) return *position - 1;
  binder.Fail(Code::kInvalidArgument, key.source,
              fmt::format("the position of a column is from 1 to {} here", selected));
}

BoundQuery BindSelect(const Select& select, const Ordering& ordering, Scope scope,
                      const CommonTables* common_tables) {
  const query::Source source =
      select.from
          ? BindFrom(*select.from, scope, common_tables)
          : query::Source{.subquery = query::Values({}, std::vector<std::vector<ExprPtr>>(1))};
  return SelectBinder(select, ordering, scope, common_tables).Bind(source);
}

BoundQuery BindOrdering(const BoundQuery& rows, const Ordering& ordering, Scope scope,
                        const CommonTables* common_tables) {
  for (const Output& output : rows.outputs)
    scope.columns().push_back({.name = output.name, .value = output.Value()});
  Select all;
  all.items.push_back({{.kind = Expr::Kind::kStar}});
  return SelectBinder(all, ordering, scope, common_tables).Bind({.subquery = rows.plan});
}

BoundQuery Distinct(const BoundQuery& rows, Binder& binder) {
  BoundQuery distinct;
  std::vector<query::Assignment> keys;
  for (const Output& output : rows.outputs) {
    keys.push_back({binder.NewSlot(), output.Value()});
    distinct.outputs.push_back({output.name, keys.back().column()});
  }
  distinct.plan = query::Aggregate(rows.plan, std::move(keys), {});
  binder.ReserveWorkspace();
  return distinct;
}

}  // namespace colonnade::sql
