#pragma once

#include "hql/run/execution.h"

namespace colonnade::hql {

// Runs a statement in the language that it is for. In the dialect kSql a query or a change of rows
// is SQL, unless it asks for the workings of a scan. In Hypertable's dialect, whatever keeps to
// Hypertable's grammar is HQL, and only the rest is SQL. All other statements have one grammar,
// which is in hql/.
Result Dispatch(const Execution& run);

}  // namespace colonnade::hql
