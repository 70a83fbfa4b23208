#pragma once

#include <cstddef>
#include "colonnade/condition.h"
#include "model/table_shape.h"

namespace colonnade {

// Turns the tests of a typed table's primary key into tests of the encoded row key, which a scan
// can seek to. That is done for its first column, and for each next one beside an equality of all
// before it. The operands of an AND keep their places. Returns how many leading columns of the key
// the condition leaves one value each.
size_t UseRowTests(Condition& condition, const TableShape& shape);

}  // namespace colonnade
