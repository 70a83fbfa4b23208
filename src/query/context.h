#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include "colonnade/table.h"
#include "query/expr.h"
#include "query/value_set.h"
#include "spill/scratch_file.h"

namespace colonnade::query {

// What all operators of one run of a statement share. Not thread-safe.
struct Context {
  // The number of slots, and so of columns in each batch.
  size_t slots = 0;
  // The snapshot of every read, and the token that stops the run.
  ReadOptions read = {};
  // What each sort, grouping, join and subquery may use.
  Workspace workspace = {};

  // What each subquery that has run has yielded. That of a scalar one has at most one value.
  std::map<const Subquery*, ValueSet> subqueries = {};
};

}  // namespace colonnade::query
