#pragma once

#include "hql/run/execution.h"

namespace colonnade::hql {

// Runs a statement in the language that it is for. A query or a change is SQL if its first table is
// a typed one, or it has none, and HQL if that is a table of families. In Hypertable's dialect,
// whatever keeps to Hypertable's grammar is HQL too. All other statements have one grammar, which
// is in hql/.
Result Dispatch(const Execution& run);

}  // namespace colonnade::hql
