#pragma once

#include <vector>

#include "spill/sorter.h"
#include "table/query/row_shape.h"

namespace colonnade {

struct Grouping {
  struct Totalled {
    Term::Kind kind;
    FieldRef field;
  };

  std::vector<FieldRef> by = {};
  std::vector<Totalled> totals = {};
  size_t right_start = 0;  // As in Tuple.
};

// Yields a record for each group, in no order, whose fields are its values and then its totals.
// Without anything to group by there is one group, even of no records. Groups are kept in a hash
// table while it fits, and the records of any further ones are sorted.
Records Group(Records source, Grouping grouping, Workspace workspace);

}  // namespace colonnade
