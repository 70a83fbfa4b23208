#pragma once

#include <vector>

#include "colonnade/index.h"
#include "colonnade/schema.h"
#include "engine/space.h"
#include "index/order_key.h"

namespace colonnade {

// An index that CREATE INDEX has made, as the catalog stores it. It has at most one entry for a
// row.
struct DeclaredIndex {
  IndexDefinition definition = {};
  Space space = {};
  // Writers keep the index up from the start; readers use it once the older rows are in.
  bool ready = false;
  // Whether its entries were made under today's spellings of numbers. In format 1, one with "+",
  // "E" or no digit on a side of its point was no number.
  bool reads_all_numbers = false;

  // Returns a new index, which has no entries yet.
  static DeclaredIndex Empty(IndexDefinition definition, Space space, bool ready = false) {
    return {std::move(definition), space, ready, /*reads_all_numbers=*/true};
  }

  // Whether it reads any untyped column as numbers, so that their spellings matter.
  bool ReadsUntypedNumbers(const Schema& schema) const;
  // Whether it has to be built again before it can be read.
  bool IsOutdated(const Schema& schema) const {
    return !reads_all_numbers && ReadsUntypedNumbers(schema);
  }
};

// Returns the definition as the database keeps it, in which counters are numeric, or throws as
// Table::CreateIndex() does.
IndexDefinition DefineIndex(IndexDefinition index, const Schema& schema);
// Throws kIncompatibleOptions if a cell could expire from under an entry.
void CheckExpiry(const IndexDefinition& index, const Schema& schema);

// Returns what an entry's key is made of: the indexed columns, the sort keys and the row.
Order KeyOf(const IndexDefinition& index);

// Returns a pointer to each mention of a column, the indexed ones first.
template <class Definition>
auto ColumnsOf(Definition& index) {
  std::vector<decltype(index.include.data())> columns;
  for (auto& indexed : index.columns) columns.push_back(&indexed.column);
  for (auto& key : index.order_by) {
    if (key.term.kind == Term::Kind::kValue) columns.push_back(&key.term.column);
  }
  for (auto& included : index.include) columns.push_back(&included);
  return columns;
}

}  // namespace colonnade
