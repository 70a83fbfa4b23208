#include "sql/bind/scope.h"

#include <fmt/core.h>
#include <algorithm>
#include "model/query_text.h"
#include "model/text.h"
#include "query/operations.h"
#include "sql/bind/names.h"

namespace colonnade::sql {
namespace {

bool IsWholeKey(const ScopeColumn& column) {
  return column.is_whole_key ||
         (column.source && column.source->shape().key() == std::vector{column.position});
}

bool IsVisible(const ScopeColumn& column, const std::optional<std::string>& table) {
  return table ? EqualsIgnoringCase(column.table, *table) : !column.needs_table;
}

}  // namespace

query::TableSourcePtr Scope::AddTable(std::shared_ptr<RowStore> store, const std::string& name,
                                      const std::string& alias) {
  auto source = std::make_shared<query::TableSource>(std::move(store), name, binder_->slots());
  const TableShape& shape = source->shape();
  for (size_t position = 0; position < shape.columns().size(); ++position) {
    const bool is_generated = shape.has_generated_key() && position == shape.key().front();
    columns_.push_back({.table = alias,
                        .name = shape.columns()[position].name,
                        .source = source,
                        .position = position,
                        .is_in_star = !is_generated});
  }
  if (shape.key().size() > 1)
    columns_.push_back({.table = alias,
                        .source = source,
                        .position = SIZE_MAX,
                        .is_in_star = false,
                        .is_whole_key = true});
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
    if (!column.is_whole_key && EqualsIgnoringCase(column.name, name)) {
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
  if (!table && EqualsIgnoringCase(name, "TIMESTAMP")) {
    binder_->Fail(
        Code::kUnknownFamily, at,
        "there is no column TIMESTAMP. To choose the versions that a query sees, compare it with a "
        "constant in the outermost AND of WHERE; elsewhere use WRITETIME(column) or CELLS(table)");
  }
  binder_->Fail(Code::kUnknownFamily, at,
                fmt::format("there is no column {}{}", Quoted(name), Suggestion(names, name)));
}

const ScopeColumn* Scope::Find(const Expr& column) const {
  const std::optional<size_t> place = Find(column.table, column.name, column.source);
  return place ? &columns_[*place] : nullptr;
}

std::optional<Expr> Scope::AsQuotedColumn(const Expr& expr) const {
  const auto is_it = [&expr](const ScopeColumn& column) {
    return column.is_of_families() && column.position != 0 && column.name == expr.literal.text;
  };
  if (expr.kind != Expr::Kind::kLiteral || !expr.source.starts_with('\'') ||
      std::ranges::none_of(columns_, is_it))
    return std::nullopt;
  return Expr{.kind = Expr::Kind::kColumn, .name = expr.literal.text, .source = expr.source};
}

query::ExprPtr Scope::ValueOf(const ScopeColumn& column, const std::string& qualifier,
                              std::string_view at) const {
  query::TableSource* const source = column.source.get();
  if (!qualifier.empty() && (source == nullptr || IsWholeKey(column)))
    binder_->Fail(Code::kInvalidArgument, at, "only a column family of a table has qualifiers");
  if (source == nullptr) return column.value;
  if (column.is_whole_key) {
    return query::Call("ROW", {TypeKind::kUntyped},
                       {source->ValueOf({.kind = StoredColumn::Kind::kRowKey}, "key")},
                       [store = source->store()](const Datum* key, Arena& arena) {
                         return Datum::OfBytes(arena.Copy(store->shape().TextOfKey(key->bytes())));
                       });
  }
  const Pattern exact = Pattern::Exact(qualifier);
  return source->ValueOf(
      {.position = column.position,
       .qualifier = exact,
       .cell = source->shape().TypeOf(column.position, exact)},
      column.is_of_families() || !qualifier.empty() ? HeadingOf(column, qualifier) : column.name);
}

std::string Scope::HeadingOf(const ScopeColumn& column, const std::string& qualifier) const {
  const bool has_others = columns_.front().table != columns_.back().table;
  return ToText(IsWholeKey(column) ? Term::Row() : Term::Value(column.name, qualifier),
                has_others ? column.table + "." : "");
}

}  // namespace colonnade::sql
