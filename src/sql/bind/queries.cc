#include "sql/bind/queries.h"

#include <fmt/core.h>
#include <algorithm>
#include "model/types.h"
#include "query/cast.h"
#include "sql/bind/expressions.h"
#include "sql/bind/select.h"

namespace colonnade::sql {
namespace {

using query::ExprPtr;
using ExprRows = std::vector<std::vector<ExprPtr>>;

void CheckWidth(size_t width, size_t first_width, const Binder& binder, std::string_view at) {
  if (width == first_width) return;
  binder.Fail(Code::kInvalidArgument, at,
              fmt::format("this has {} columns, and the first has {}", width, first_width));
}

// Casts each column of the rows to one type, and returns new columns of those types.
std::vector<query::Column> UnifyColumns(ExprRows& rows, Binder& binder, std::string_view at) {
  std::vector<query::Column> columns;
  for (size_t column = 0; column < rows.front().size(); ++column) {
    std::vector<ExprPtr> values;
    for (const std::vector<ExprPtr>& row : rows) values.push_back(row[column]);
    const DataType type = binder.At(at, [&] {
      return query::Unify(values, fmt::format("the values of column {}", column + 1));
    });
    for (size_t row = 0; row < rows.size(); ++row) rows[row][column] = values[row];
    columns.push_back({binder.NewSlot(), type});
  }
  return columns;
}

BoundQuery BindValues(const Select& select, const Scope& scope, const CommonTables* common_tables) {
  const ExprBinder in{scope, "VALUES", common_tables};
  ExprRows rows;
  for (const std::vector<Expr>& written : select.values) {
    CheckWidth(written.size(), select.values.front().size(), scope.binder(),
               written.front().source);
    std::vector<ExprPtr>& row = rows.emplace_back();
    for (const Expr& value : written) row.push_back(in.BindValue(value));
  }
  BoundQuery bound;
  const std::vector<query::Column> columns = UnifyColumns(rows, scope.binder(), select.source);
  for (const query::Column& column : columns)
    bound.outputs.push_back({fmt::format("column{}", bound.outputs.size() + 1), column});
  bound.plan = query::Values(columns, std::move(rows));
  return bound;
}

// Returns the rows of all, under the names of the first.
BoundQuery Concatenate(std::span<const BoundQuery> parts, Binder& binder, std::string_view at) {
  if (parts.size() == 1) return parts.front();
  ExprRows rows;
  for (const BoundQuery& part : parts) {
    std::vector<ExprPtr>& row = rows.emplace_back();
    for (const Output& output : part.outputs) row.push_back(output.Value());
  }
  const std::vector<query::Column> columns = UnifyColumns(rows, binder, at);
  std::vector<query::PlanPtr> inputs;
  for (size_t part = 0; part < parts.size(); ++part) {
    std::vector<query::Assignment> assignments;
    for (size_t column = 0; column < columns.size(); ++column)
      assignments.push_back({columns[column].slot, rows[part][column]});
    inputs.push_back(query::Project(parts[part].plan, std::move(assignments)));
  }
  BoundQuery all{query::Append(std::move(inputs)), parts.front().outputs};
  for (size_t column = 0; column < columns.size(); ++column)
    all.outputs[column].column = columns[column];
  return all;
}

// A UNION without ALL drops the repeats among all that comes before it, so only the last one
// counts.
BoundQuery BindUnion(std::span<const Select> selects, const Scope& scope,
                     const CommonTables* common_tables) {
  Binder& binder = scope.binder();
  std::vector<BoundQuery> parts;
  size_t distinct_parts = 0;
  for (const Select& select : selects) {
    parts.push_back(select.values.empty() ? BindSelect(select, {}, scope, common_tables)
                                          : BindValues(select, scope, common_tables));
    CheckWidth(parts.back().outputs.size(), parts.front().outputs.size(), binder, select.source);
    if (parts.size() > 1 && !select.follows_union_all) distinct_parts = parts.size();
  }
  const std::string_view at = selects.back().source;
  if (distinct_parts == 0) return Concatenate(parts, binder, at);
  parts[distinct_parts - 1] =
      Distinct(Concatenate(std::span(parts).first(distinct_parts), binder, at), binder);
  return Concatenate(std::span(parts).subspan(distinct_parts - 1), binder, at);
}

BoundQuery Bind(const Query& query, const Ordering& ordering, const Scope& scope,
                const CommonTables* common_tables) {
  const Select& first = query.selects.front();
  const Binder::Nesting nesting(scope.binder(), first.source, kLevelsPerQuery);
  for (const Select& select : query.selects) scope.binder().CountSelect(select.source);
  const CommonTables named{query.with, common_tables};
  if (query.selects.size() == 1 && first.values.empty())
    return BindSelect(first, ordering, scope, &named);
  return BindOrdering(BindUnion(query.selects, scope, &named), ordering, scope, &named);
}

}  // namespace

BoundQuery BindQuery(const Query& query, Binder& binder, const Scope* outer,
                     const CommonTables* common_tables, bool needs_one_row) {
  const Scope scope(binder, outer);
  Ordering ordering = OrderingOf(query, scope);
  if (needs_one_row) ordering.page.limit = std::min<int64_t>(ordering.page.limit.value_or(1), 1);
  return Bind(query, ordering, scope, common_tables);
}

BoundQuery BindRetrieval(const Retrieval& retrieval, Binder& binder) {
  const Scope scope(binder, nullptr);
  return Bind(retrieval.query, OrderingOf(retrieval, scope), scope, nullptr);
}

BoundQuery WithColumnTypes(const BoundQuery& bound, Binder& binder, bool keeps_untyped) {
  BoundQuery typed;
  std::vector<query::Assignment> assignments;
  for (const Output& output : bound.outputs) {
    const bool fits = ColumnTypeProblem(output.column.type).empty() ||
                      (keeps_untyped && IsUntyped(output.column.type.kind));
    const query::CastMode mode = output.column.type.kind == TypeKind::kInterval
                                     ? query::CastMode::kExplicit
                                     : query::CastMode::kImplicit;
    assignments.push_back(
        {binder.NewSlot(),
         fits ? output.Value() : query::Cast(output.Value(), {TypeKind::kText}, mode)});
    typed.outputs.push_back({output.name, assignments.back().column(), output.heading});
  }
  const bool is_same = std::ranges::equal(
      bound.outputs, typed.outputs,
      [](const Output& a, const Output& b) { return a.column.type == b.column.type; });
  if (is_same) return bound;
  typed.plan = query::Project(bound.plan, std::move(assignments));
  return typed;
}

}  // namespace colonnade::sql
