#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include "api/row_store.h"
#include "query/expr.h"
#include "query/value_set.h"

namespace colonnade::query {

// What all operators of one run of a statement share. Not thread-safe.
struct Context {
  // The number of slots, and so of columns in each batch.
  size_t slots = 0;
  ReadContext read = {};
  // What each sort, grouping, join and subquery may use.
  Workspace workspace = {};
  // Where the run leaves its page tokens. It may be null if it makes none.
  std::shared_ptr<QuerySummary> summary = {};

  // What each subquery that has run has yielded. That of a scalar one has at most one value.
  std::map<const Subquery*, ValueSet> subqueries = {};
};

}  // namespace colonnade::query
