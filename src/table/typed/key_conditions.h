#pragma once

#include <cstddef>
#include "colonnade/condition.h"
#include "model/table_shape.h"

namespace colonnade {

struct KeyedCondition {
  Condition condition = {};
  // How many leading columns of the primary key it leaves one value each.
  size_t fixed_columns = 0;
};

// Returns an equal condition in which tests of the primary key are tests of the encoded row key,
// which a scan can seek to. That is so for its first column, and for each next one beside an
// equality of all before it.
KeyedCondition WithRowTests(Condition condition, const TableShape& shape);

}  // namespace colonnade
