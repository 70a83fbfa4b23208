#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "api/row_store.h"
#include "query/expr.h"

namespace colonnade::query {

// A table of a query, with what the query uses of it. Each of those values has a slot.
class TableSource {
 public:
  // `slots` must outlive the calls that add columns. The name is for plans to show.
  TableSource(std::shared_ptr<RowStore> store, std::string name, SlotCounter& slots)
      : store_(std::move(store)), name_(std::move(name)), slots_(slots) {}

  const std::shared_ptr<RowStore>& store() const { return store_; }
  const TableShape& shape() const { return store_->shape(); }
  const std::string& name() const { return name_; }
  const std::map<Slot, StoredColumn>& columns() const { return columns_; }

  // Returns a value of each row, which plans show as `name`. Asking again gives the same slot.
  // REQUIRES: the column is not of kAnyMatch.
  ExprPtr ValueOf(const StoredColumn& column, std::string name);
  // Returns the current value of the unqualified column at that position.
  ExprPtr ValueOf(size_t position);
  // Returns the columns of the primary key, or the row key of a table of families.
  std::vector<ExprPtr> Key();

  // Returns whether any column of a family whose qualifier matches has a current value that passes
  // a test. `test` makes that of the value, which is read as `cell` says. It may read nothing else
  // (kInvalidArgument).
  ExprPtr AnyMatch(size_t position, const Pattern& qualifier, CellType cell,
                   const std::function<ExprPtr(const ExprPtr& value)>& test);

  // These are as in RowRead.
  TimeRange times;
  std::shared_ptr<const CellChoice> cells;

 private:
  using Identity = std::tuple<StoredColumn::Kind, size_t, std::string, TypeKind>;

  const std::shared_ptr<RowStore> store_;
  const std::string name_;
  SlotCounter& slots_;
  std::map<Slot, StoredColumn> columns_;
  std::map<Identity, Slot> known_;
};

using TableSourcePtr = std::shared_ptr<TableSource>;

}  // namespace colonnade::query
