#pragma once

#include <tuple>

#include "colonnade/query.h"

namespace colonnade {

// These refuse what is wrong whatever the table: kInvalidArgument, or kLimitExceeded for a
// condition that is nested too deeply.
void CheckConditionDepth(size_t depth);
void CheckCondition(const Condition& condition, bool has_join = false);
void CheckQueryShape(const RowQuery& query, bool of_lines);

// An order of terms, for sets and maps of them.
struct TermLess {
  bool operator()(const Term& a, const Term& b) const {
    return std::tie(a.kind, a.side, a.column.family, a.column.qualifier) <
           std::tie(b.kind, b.side, b.column.family, b.column.qualifier);
  }
};

// Whether the query has a line for each group of rows, rather than for each row.
bool IsGrouped(const RowQuery& query);

}  // namespace colonnade
