#include "sql/bind/scope.h"

#include <fmt/core.h>
#include <algorithm>
#include "model/text.h"
#include "sql/bind/names.h"

namespace colonnade::sql {
namespace {

bool IsWholeKey(const ScopeColumn& column) {
  return column.source && column.source->store->shape().key() == std::vector{column.position};
}

bool IsVisible(const ScopeColumn& column, const std::optional<std::string>& table) {
  return table ? EqualsIgnoringCase(column.table, *table) : !column.needs_table;
}

}  // namespace

std::shared_ptr<query::TableSource> Scope::AddTable(std::shared_ptr<RowStore> store,
                                                    const std::string& name,
                                                    const std::string& alias) {
  auto source = std::make_shared<query::TableSource>(query::TableSource{std::move(store), name});
  const TableShape& shape = source->store->shape();
  for (size_t position = 0; position < shape.columns().size(); ++position) {
    const bool is_generated = shape.has_generated_key() && position == shape.key().front();
    columns_.push_back({.table = alias,
                        .name = shape.columns()[position].name,
                        .source = source,
                        .position = position,
                        .is_in_star = !is_generated});
  }
  return source;
}

std::optional<size_t> Scope::Find(const std::optional<std::string>& table, std::string_view name,
                                  std::string_view at) const {
  std::vector<size_t> places;
  std::vector<std::string> names;
  std::vector<size_t> keys;
  for (size_t place = 0; place < columns_.size(); ++place) {
    const ScopeColumn& column = columns_[place];
    if (!IsVisible(column, table)) continue;
    if (EqualsIgnoringCase(column.name, name)) {
      places.push_back(place);
      names.push_back(column.name);
    } else if (EqualsIgnoringCase(name, "ROW") && IsWholeKey(column)) {
      keys.push_back(place);
    }
  }
  std::vector<size_t> found = Matching(names, name);
  for (size_t& place : found) place = places[place];
  if (found.empty()) found = std::move(keys);
  if (found.size() <= 1) return found.empty() ? std::nullopt : std::optional(found.front());
  const auto spelled = [this](size_t place) {
    return (columns_[place].table.empty() ? "" : columns_[place].table + ".") +
           columns_[place].name;
  };
  binder_->Fail(Code::kInvalidArgument, at,
                fmt::format("{} is ambiguous: it may be {} or {}", Quoted(name), spelled(found[0]),
                            spelled(found[1])));
}

void Scope::RefuseIfOuter(const std::optional<std::string>& table, std::string_view name,
                          std::string_view at) const {
  for (const Scope* scope = outer_; scope != nullptr; scope = scope->outer_) {
    if (!scope->Find(table, name, at)) continue;
    binder_->Fail(Code::kNotImplemented, at,
                  "Colonnade's SQL has no correlated subqueries, which name a column of the query "
                  "around them: use a join, or IN");
  }
}

void Scope::FailToFind(const std::optional<std::string>& table, std::string_view name,
                       std::string_view at) const {
  RefuseIfOuter(table, name, at);
  std::vector<std::string> tables;
  std::vector<std::string> names;
  for (const ScopeColumn& column : columns_) {
    tables.push_back(column.table);
    if (IsVisible(column, table)) names.push_back(column.name);
  }
  if (table && names.empty()) {
    binder_->Fail(
        Code::kTableNotFound, at,
        fmt::format("FROM has no table {} here{}", Quoted(*table), Suggestion(tables, *table)));
  }
  binder_->Fail(Code::kUnknownFamily, at,
                fmt::format("there is no column {}{}", Quoted(name), Suggestion(names, name)));
}

query::ExprPtr Scope::ValueOf(const ScopeColumn& column) const {
  if (column.value) return column.value;
  query::TableSource& source = *column.source;
  const size_t place = std::ranges::find(source.columns, column.position) - source.columns.begin();
  if (place == source.columns.size()) {
    source.columns.push_back(column.position);
    source.slots.push_back(binder_->NewSlot());
  }
  return query::ColumnExpr(
      {source.slots[place], source.store->shape().columns()[column.position].type}, column.name);
}

}  // namespace colonnade::sql
