#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "sql/bind/binder.h"

namespace colonnade::sql {

// A column that a query can name.
struct ScopeColumn {
  std::string table = {};  // The name or alias of its table, if it has one.
  std::string name = {};
  // It is a column of a table, which gets a slot only if it is used, or else it is `value`.
  query::TableSourcePtr source = {};
  size_t position = 0;
  query::ExprPtr value = {};

  bool is_in_star = true;
  // It is found only by `table.name`, as a column is that USING has merged with another.
  bool needs_table = false;
  // It is ROW of a primary key that has several columns.
  bool is_whole_key = false;

  bool is_of_families() const { return source && !source->shape().is_typed(); }
};

// The columns that the expressions of one SELECT can name.
class Scope {
 public:
  // `outer` is that of the query around this one, if any. Naming its columns is refused.
  Scope(Binder& binder, const Scope* outer) : binder_(&binder), outer_(outer) {}

  Binder& binder() const { return *binder_; }
  std::vector<ScopeColumn>& columns() { return columns_; }
  const std::vector<ScopeColumn>& columns() const { return columns_; }

  // Adds the columns of a table, under an alias, and returns the source that notes their use.
  query::TableSourcePtr AddTable(std::shared_ptr<RowStore> store, const std::string& name,
                                 const std::string& alias);

  // Returns the place of the column with that name, or nullopt if there is none. ROW names the key
  // of a table that has no such column. Fails, at `at`, if the name fits several.
  std::optional<size_t> Find(const std::optional<std::string>& table, std::string_view name,
                             std::string_view at) const;
  // Fails if a query around this one has the column.
  void RefuseIfOuter(const std::optional<std::string>& table, std::string_view name,
                     std::string_view at) const;
  // Fails with the reason why Find() has found nothing.
  [[noreturn]] void FailToFind(const std::optional<std::string>& table, std::string_view name,
                               std::string_view at) const;

  // Returns the column that an expression names, or null. REQUIRES: it is of kColumn.
  const ScopeColumn* Find(const Expr& column) const;
  // In a table of families, HQL's single quotes may stand around the name of a column. Returns the
  // expression as that column, if it is such a name.
  std::optional<Expr> AsQuotedColumn(const Expr& expr) const;

  // Returns a column's value, and so has the query read it. Fails, at `at`, if there is a qualifier
  // and the column is no family.
  query::ExprPtr ValueOf(const ScopeColumn& column, const std::string& qualifier = {},
                         std::string_view at = {}) const;
  // Returns how a column of a table of families is named in a result, which is with its table if
  // there are several.
  std::string HeadingOf(const ScopeColumn& column, const std::string& qualifier) const;

 private:
  Binder* binder_;
  const Scope* outer_;
  std::vector<ScopeColumn> columns_;
};

}  // namespace colonnade::sql
