#include "sql/bind/from.h"

#include <fmt/core.h>
#include <algorithm>
#include "model/path.h"
#include "model/text.h"
#include "query/operations.h"
#include "sql/bind/expressions.h"
#include "sql/bind/names.h"

namespace colonnade::sql {
namespace {

using Join = TableExpr::Join;

query::Source AddSubquery(const BoundQuery& bound, const std::string& alias, Scope& scope) {
  for (const Output& output : bound.outputs)
    scope.columns().push_back({.table = alias, .name = output.name, .value = output.Value()});
  return {.subquery = bound.plan};
}

// Gives the query's columns those names, unless there are none.
BoundQuery Renamed(BoundQuery bound, std::span<const Name> names, const Binder& binder) {
  if (!names.empty() && names.size() != bound.outputs.size()) {
    binder.Fail(Code::kInvalidArgument, names.front().source,
                fmt::format("{} columns are named for a query that has {}", names.size(),
                            bound.outputs.size()));
  }
  for (size_t column = 0; column < names.size(); ++column)
    bound.outputs[column].name = names[column].text;
  return bound;
}

// A query that WITH names is planned afresh for each use, and sees only those that were named
// before it.
std::optional<BoundQuery> BindCommonTable(const Name& name, const Scope& scope,
                                          const CommonTables* named) {
  for (; named != nullptr; named = named->outer) {
    for (size_t at = named->tables.size(); at-- > 0;) {
      const CommonTable& table = named->tables[at];
      if (!EqualsIgnoringCase(table.name.text, name.text)) continue;
      const CommonTables earlier{named->tables.first(at), named->outer};
      return Renamed(BindQuery(*table.query, scope.binder(), &scope, &earlier), table.columns,
                     scope.binder());
    }
  }
  return std::nullopt;
}

query::Source BindVersions(const TableExpr& from, const std::string& alias, Scope& scope) {
  Binder& binder = scope.binder();
  const auto& [path, table, store] = binder.OpenTable(*from.table);
  binder.NoteRead();
  std::optional<size_t> family;
  if (from.family) family = PositionOf(*from.family, store->shape(), binder);
  if (family && store->shape().columns()[*family].id == 0)
    binder.Fail(Code::kUnknownFamily, from.family->source, "the row key is no column family");
  const auto versions = std::make_shared<query::VersionSource>(table, store, from.table->text,
                                                               family, binder.slots());
  for (size_t at = 0; at < versions->columns.size(); ++at) {
    const std::string name(query::VersionSource::kNames.at(at));
    scope.columns().push_back(
        {.table = alias, .name = name, .value = query::ColumnExpr(versions->columns[at], name)});
  }
  return {.versions = versions};
}

query::Source BindTable(const TableExpr& from, Scope& scope, const CommonTables* common_tables) {
  const Name& name = *from.table;
  const std::string alias =
      from.alias ? from.alias->text : std::string(BaseName(CanonicalPath(name.text)));
  if (from.is_of_versions) return BindVersions(from, alias, scope);
  if (const std::optional<BoundQuery> bound = BindCommonTable(name, scope, common_tables))
    return AddSubquery(*bound, alias, scope);
  scope.binder().NoteRead();
  return {.table = scope.AddTable(scope.binder().OpenTable(name).store, name.text, alias)};
}

std::vector<Name> CommonNames(const Scope& left, const Scope& right) {
  std::vector<Name> names;
  for (const ScopeColumn& column : left.columns()) {
    const bool is_row_key = column.is_of_families() && column.position == 0;
    if (column.is_in_star && !column.needs_table && !is_row_key && right.Find({}, column.name, {}))
      names.push_back({column.name});
  }
  return names;
}

// Adds one column to `scope` for each pair that USING names, and returns the equality of them all.
query::ExprPtr BindUsing(const TableExpr& join, Scope& left, Scope& right, Scope& scope) {
  std::vector<query::ExprPtr> equalities;
  for (const Name& name : join.is_natural ? CommonNames(left, right) : join.using_columns) {
    const auto take = [&name](Scope& side) {
      const std::optional<size_t> place = side.Find({}, name.text, name.source);
      if (!place) side.FailToFind({}, name.text, name.source);
      side.columns()[*place].needs_table = true;
      return side.ValueOf(side.columns()[*place]);
    };
    const query::ExprPtr first = take(left);
    const query::ExprPtr second = take(right);
    scope.binder().At(name.source, [&] {
      equalities.push_back(query::Compare(Comparison::kIn, first, second));
      const query::ExprPtr& kept = join.join == Join::kRight ? second : first;
      scope.columns().push_back(
          {.name = name.text,
           .value = join.join == Join::kFull ? query::Coalesce({first, second}) : kept});
    });
  }
  return query::AllOf(std::move(equalities));
}

query::Source BindJoin(const TableExpr& join, Scope& scope, const CommonTables* common_tables) {
  Scope left = scope;
  Scope right = scope;
  query::Source source;
  source.inputs.push_back(BindFrom(join.inputs[0], left, common_tables));
  source.inputs.push_back(BindFrom(join.inputs[1], right, common_tables));
  source.on = BindUsing(join, left, right, scope);
  for (const Scope* side : {&left, &right})
    scope.columns().insert(scope.columns().end(), side->columns().begin(), side->columns().end());
  if (join.on) source.on = ExprBinder{scope, "ON", common_tables}.BindCondition(join.on);

  if (join.join == Join::kRight) std::swap(source.inputs[0], source.inputs[1]);
  if (join.join != Join::kInner)
    source.kind = join.join == Join::kFull ? query::JoinKind::kFull : query::JoinKind::kLeft;
  scope.binder().ReserveWorkspace();
  return source;
}

}  // namespace

size_t PositionOf(const Name& name, const TableShape& shape, const Binder& binder) {
  std::vector<std::string> known;
  for (const Family& column : shape.columns()) known.push_back(column.name);
  const std::vector<size_t> found = Matching(known, name.text);
  if (found.size() == 1) return found.front();
  binder.Fail(
      Code::kUnknownFamily, name.source,
      fmt::format("there is no column {}{}", Quoted(name.text), Suggestion(known, name.text)));
}

query::Source BindFrom(const TableExpr& from, Scope& scope, const CommonTables* common_tables) {
  if (from.table) return BindTable(from, scope, common_tables);
  if (!from.query) return BindJoin(from, scope, common_tables);
  BoundQuery bound = BindQuery(*from.query, scope.binder(), &scope, common_tables);
  return AddSubquery(Renamed(std::move(bound), from.column_aliases, scope.binder()),
                     from.alias ? from.alias->text : "", scope);
}

}  // namespace colonnade::sql
