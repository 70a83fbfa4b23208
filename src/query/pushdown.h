#pragma once

#include "colonnade/condition.h"
#include "query/planner.h"

namespace colonnade::query {

// What a table's key and indexes can be told of a condition.
struct Pushdown {
  // Every row for which the expression is true meets it.
  Condition condition = {};
  // Whether no other row does.
  bool is_exact = true;
};

// `where` may be null. REQUIRES: it reads only the table's slots.
Pushdown PushDown(const ExprPtr& where, const TableSource& table);

}  // namespace colonnade::query
