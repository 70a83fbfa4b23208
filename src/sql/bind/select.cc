#include "sql/bind/select.h"

#include <fmt/core.h>
#include <algorithm>
#include "model/text.h"
#include "sql/bind/expressions.h"
#include "sql/bind/from.h"
#include "sql/bind/grouping.h"
#include "sql/bind/names.h"

namespace colonnade::sql {
namespace {

using query::ExprPtr;

// Something that is computed for each row of the result: a selected column, or one to sort by.
struct Item {
  std::string name;
  ExprPtr value;
  std::string_view source;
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
    for (const SelectItem& item : select_.items) AddItem(item);
    selected_ = items_.size();
    const ExprPtr where = In("WHERE", /*takes_aggregates=*/false).BindCondition(select_.where);
    for (const Expr& key : select_.group_by)
      binder_.At(key.source, [&] { grouping_.AddKey(BindGroupKey(key)); });
    ExprPtr having = In("HAVING", /*takes_aggregates=*/true).BindCondition(select_.having);
    for (const OrderKey& key : ordering_.keys) sorted_.push_back(BindOrderKey(key.expr));

    if (select_.group_by.empty() && grouping_.aggregates().empty() && !having) {
      const std::optional<query::Wish> wish = WishOfSource();
      const auto [rows, has_order] = query::PlanSource(source, where, wish.value_or(query::Wish()));
      return Finish(rows, wish && has_order);
    }
    for (Item& item : items_) item.value = grouping_.OfGroups(item.value, item.source);
    if (having) having = grouping_.OfGroups(having, select_.having->source);
    return Finish(query::Filter(grouping_.Plan(query::PlanSource(source, where).plan), having),
                  /*is_sorted=*/false);
  }

 private:
  ExprBinder In(std::string_view clause, bool takes_aggregates) {
    return {scope_, clause, common_tables_,
            clause == "SELECT" ? std::span<const SelectItem>() : select_.items,
            takes_aggregates ? &grouping_.aggregates() : nullptr};
  }

  size_t Add(Item item) {
    if (items_.size() == kMaxResultColumns) {
      binder_.Fail(Code::kLimitExceeded, item.source,
                   fmt::format("a SELECT has at most {} columns, those that it sorts by included",
                               kMaxResultColumns));
    }
    items_.push_back(std::move(item));
    return items_.size() - 1;
  }

  void AddItem(const SelectItem& item) {
    const Expr& expr = item.expr;
    if (expr.kind == Expr::Kind::kStar) return AddStar(expr);
    ExprPtr value = In("SELECT", /*takes_aggregates=*/true).Bind(expr);
    std::string name(expr.source);
    if (expr.kind == Expr::Kind::kColumn)
      name = scope_.columns()[*scope_.Find(expr.table, expr.name, expr.source)].name;
    Add({item.alias ? item.alias->text : name, std::move(value), expr.source, &expr});
  }

  void AddStar(const Expr& star) {
    const size_t before = items_.size();
    for (const ScopeColumn& column : scope_.columns()) {
      const bool is_meant =
          star.table ? EqualsIgnoringCase(column.table, *star.table) : !column.needs_table;
      if (is_meant && column.is_in_star) Add({column.name, scope_.ValueOf(column), star.source});
    }
    if (items_.size() != before) return;
    if (star.table) scope_.FailToFind(star.table, "*", star.source);
    binder_.Fail(Code::kInvalidArgument, star.source, "* needs a FROM with columns");
  }

  // Returns the selected column whose position the expression is, if it is a whole number.
  std::optional<size_t> PositionOf(const Expr& expr) const {
    const bool is_number = expr.kind == Expr::Kind::kLiteral && expr.literal.is_number;
    const std::optional<int64_t> position = is_number ? ParseInteger(expr.source) : std::nullopt;
    if (!position) return std::nullopt;
    if (*position >= 1 && std::cmp_less_equal(*position, selected_)) return *position - 1;
    binder_.Fail(Code::kInvalidArgument, expr.source,
                 fmt::format("the position of a column is from 1 to {} here", selected_));
  }

  ExprPtr BindGroupKey(const Expr& key) {
    const std::optional<size_t> position = PositionOf(key);
    if (position && items_[*position].written == nullptr) return items_[*position].value;
    return In("GROUP BY", /*takes_aggregates=*/false)
        .Bind(position ? *items_[*position].written : key);
  }

  // Returns the item to sort by, which it adds if need be. A bare name is first that of a selected
  // column.
  size_t BindOrderKey(const Expr& key) {
    if (const std::optional<size_t> position = PositionOf(key)) return *position;
    if (key.kind == Expr::Kind::kColumn && !key.table) {
      std::vector<std::string> names;
      for (size_t at = 0; at < selected_; ++at) names.push_back(items_[at].name);
      const std::vector<size_t> found = Matching(names, key.name);
      for (const size_t other : found) {
        if (IsSame(*items_[other].value, *items_[found.front()].value)) continue;
        binder_.Fail(Code::kInvalidArgument, key.source,
                     fmt::format("{} is ambiguous: several selected columns have that name",
                                 Quoted(key.name)));
      }
      if (!found.empty()) return found.front();
    }
    ExprPtr value = In("ORDER BY", /*takes_aggregates=*/true).Bind(key);
    const auto same = std::ranges::find_if(
        items_, [&value](const Item& item) { return IsSame(*item.value, *value); });
    if (same != items_.end()) return same - items_.begin();
    if (select_.is_distinct)
      binder_.Fail(Code::kInvalidArgument, key.source,
                   "with DISTINCT, ORDER BY takes only what is selected");
    return Add({std::string(key.source), std::move(value), key.source});
  }

  // Returns how many of the first rows are needed, or 0 for all.
  int64_t RowsNeeded() const {
    return ordering_.limit && *ordering_.limit <= INT64_MAX - ordering_.offset
               ? ordering_.offset + *ordering_.limit
               : 0;
  }

  // Returns nullopt unless rows in some order of the source's columns give the result in its order.
  std::optional<query::Wish> WishOfSource() const {
    if (select_.is_distinct) return std::nullopt;
    query::Wish wish{.limit = RowsNeeded()};
    for (size_t at = 0; at < sorted_.size(); ++at) {
      const query::Expr& value = *items_[sorted_[at]].value;
      const OrderKey& key = ordering_.keys[at];
      if (value.kind != query::Expr::Kind::kColumn || key.nulls_first == key.descending)
        return std::nullopt;
      wish.order.push_back({value.slot, key.descending});
    }
    return wish;
  }

  BoundQuery Finish(query::PlanPtr rows, bool is_sorted) {
    // Rows that need no sort are cut first, so nothing is computed for those that are not wanted.
    const bool cuts_first = (is_sorted || sorted_.empty()) && !select_.is_distinct;
    if (cuts_first) rows = query::Limit(std::move(rows), ordering_.offset, ordering_.limit);
    BoundQuery bound;
    std::vector<query::Assignment> assignments;
    for (const Item& item : items_) {
      assignments.push_back({binder_.NewSlot(), item.value});
      bound.outputs.push_back({item.name, assignments.back().column()});
    }
    bound.plan = query::Project(std::move(rows), std::move(assignments));
    if (select_.is_distinct) bound = Distinct(bound, binder_);
    if (!is_sorted && !sorted_.empty()) {
      std::vector<query::SortColumn> order;
      for (size_t at = 0; at < sorted_.size(); ++at) {
        const Output& output = bound.outputs[sorted_[at]];
        order.push_back({output.column, output.name, ordering_.keys[at].descending,
                         ordering_.keys[at].nulls_first});
      }
      bound.plan = query::Sort(std::move(bound.plan), std::move(order), RowsNeeded());
      binder_.ReserveWorkspace();
    }
    if (!cuts_first)
      bound.plan = query::Limit(std::move(bound.plan), ordering_.offset, ordering_.limit);
    bound.outputs.resize(selected_);
    return bound;
  }

  const Select& select_;
  const Ordering& ordering_;
  const Scope& scope_;
  Binder& binder_;
  const CommonTables* const common_tables_;
  Grouping grouping_;
  std::vector<Item> items_;
  size_t selected_ = 0;         // How many of the first items are selected.
  std::vector<size_t> sorted_;  // The item of each key of ORDER BY.
};

}  // namespace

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
