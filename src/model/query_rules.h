#pragma once

#include "colonnade/query.h"

namespace colonnade {

// These refuse what is wrong whatever the table: kInvalidArgument, or kLimitExceeded for a
// condition that is nested too deeply.
void CheckConditionDepth(size_t depth);
void CheckCondition(const Condition& condition, bool has_join = false);
void CheckQueryShape(const RowQuery& query, bool of_lines);

// Whether the query has a line for each group of rows, rather than for each row.
bool IsGrouped(const RowQuery& query);

}  // namespace colonnade
