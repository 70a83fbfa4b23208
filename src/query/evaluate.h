#pragma once

#include <cstdint>
#include <span>
#include <vector>
#include "query/context.h"

namespace colonnade::query {

// Returns the expression's value for each row of the batch. The bytes of those last as long as the
// batch's own. An operand is evaluated only for the rows whose result still depends on it, so
// `b <> 0 AND a / b > 1` never divides by zero.
std::vector<Datum> Evaluate(const Expr& expr, RowBatch& batch, Context& context);

// Returns the positions of the rows for which the condition is true.
std::vector<uint32_t> SelectRows(const Expr& condition, RowBatch& batch, Context& context);

// Keeps only the rows at those positions, in the given columns. REQUIRES: the positions ascend.
void KeepRows(std::span<const uint32_t> rows, std::span<const Column> columns, RowBatch& batch);

// Runs the expression's subqueries now, so that evaluating it later reads no table.
void RunSubqueries(const Expr& expr, Context& context);

}  // namespace colonnade::query
