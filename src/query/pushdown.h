#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "colonnade/condition.h"
#include "query/expr.h"

namespace colonnade::query {

// What a column of an expression is to a Condition.
struct Subject {
  Where where;
  CellType cell = {};
  // If the column is the outcome of a test: a condition that holds wherever that is true.
  std::shared_ptr<const Condition> implied = {};
};

// What a table's key and indexes can be told of an expression.
struct Pushdown {
  // Every row for which the expression is true meets it. Its literals are stored texts.
  Condition condition = {};
  // Whether no other row does.
  bool is_exact = true;
};

// `subject_of` returns nullopt for a column that no Condition can test.
Pushdown PushDown(const Expr& condition,
                  const std::function<std::optional<Subject>(Slot)>& subject_of);

}  // namespace colonnade::query
