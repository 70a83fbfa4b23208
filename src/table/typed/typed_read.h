#pragma once

#include <memory>
#include <string>
#include <vector>
#include "api/row_store.h"
#include "table/catalog/layout.h"

namespace colonnade {

// A RowRead as a read of the stored table: one pass over its cells if no index can help, and else a
// row query, whose planner combines the indexes.
class TypedRead {
 public:
  TypedRead(std::shared_ptr<const Layout> layout, const RowRead& read);

  std::unique_ptr<RowReader> Start(Table& stored, const ReadOptions& options) const;
  std::vector<std::string> Explain(Table& stored, const ReadOptions& options) const;

 private:
  // Whether the key or an index has a column that the condition tests.
  bool MayUseIndex(const Condition& condition) const;

  const std::shared_ptr<const Layout> layout_;
  const TableShape& shape_;
  const std::vector<size_t> columns_;
  std::optional<ScanSpec> scan_;
  RowQuery query_;  // Unless there is a scan.
};

}  // namespace colonnade
