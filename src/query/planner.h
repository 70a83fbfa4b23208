#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "query/plan.h"

namespace colonnade::query {

// The most tables and subqueries in one FROM.
inline constexpr size_t kMaxJoinedTables = 16;

// A table of a query, with the columns that the query uses.
struct TableSource {
  std::shared_ptr<RowStore> store = {};
  std::string name = {};
  // Their positions in the table, and their slots.
  std::vector<size_t> columns = {};
  std::vector<Slot> slots = {};
};

// What follows FROM, with its names resolved: a table, a subquery, or else a join of two inputs.
struct Source {
  std::shared_ptr<TableSource> table = {};
  PlanPtr subquery = {};

  JoinKind kind = JoinKind::kInner;
  std::vector<Source> inputs = {};
  ExprPtr on = {};
};

// What the rest of a query would like of its source, which can spare it a sort.
struct Wish {
  struct Key {
    Slot slot = 0;
    bool descending = false;  // NULL is the least value.
  };

  std::vector<Key> order = {};
  // The most rows that are needed in that order, or 0 for all.
  int64_t limit = 0;
};

struct PlannedSource {
  PlanPtr plan = {};
  bool has_order = false;  // That of the wish.
};

// Plans the rows of a source that meet a condition, which may be null. Each part of the condition
// is tested as early as it can be, and by the table's indexes if it can. Tables that an equality
// links are joined before those that none does.
PlannedSource PlanSource(const Source& source, const ExprPtr& where, const Wish& wish = {});

}  // namespace colonnade::query
