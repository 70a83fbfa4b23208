#include "query/plan.h"

#include <algorithm>

#include "model/types.h"

namespace colonnade::query {
namespace {

void AddSubqueries(const Expr& expr, std::vector<PlanPtr>& plans) {
  // NULLIF, BETWEEN and CASE use one operand several times.
  if (expr.subquery && std::ranges::count(plans, expr.subquery->plan) == 0)
    plans.push_back(expr.subquery->plan);
  for (const ExprPtr& argument : expr.arguments) AddSubqueries(*argument, plans);
}

}  // namespace

std::vector<std::string> Plan::Stage(std::string text, const Context& context,
                                     std::span<const PlanPtr> inputs,
                                     std::span<const ExprPtr> exprs) {
  std::vector<PlanPtr> beneath(inputs.begin(), inputs.end());
  for (const ExprPtr& expr : exprs) {
    if (expr) AddSubqueries(*expr, beneath);
  }
  std::vector<std::string> lines = {std::move(text)};
  for (const PlanPtr& plan : beneath) {
    for (const std::string& line : plan->Explain(context)) lines.push_back("  " + line);
  }
  return lines;
}

void ResetBatch(std::span<const Column> columns, const Context& context, RowBatch& batch) {
  batch.size = 0;
  batch.columns.resize(context.slots);
  for (const Column& column : columns) batch.columns[column.slot].clear();
  batch.arena.Clear();
}

void WriteRow(std::span<const Column> columns, const RowBatch& batch, size_t row,
              std::string& out) {
  for (const auto& [slot, type] : columns) Serialize(type.kind, batch.columns[slot][row], out);
}

void ReadRow(std::span<const Column> columns, std::string_view& bytes, RowBatch& batch) {
  for (const auto& [slot, type] : columns)
    batch.columns[slot].push_back(Deserialize(type.kind, bytes));
  ++batch.size;
}

void AppendGroupKey(TypeKind kind, const Datum& value, std::string& key) {
  key += value.is_null() ? '\0' : '\1';
  if (!value.is_null()) AppendOrderedKey(kind, value, key);
}

}  // namespace colonnade::query
