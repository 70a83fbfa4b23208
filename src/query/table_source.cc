#include "query/table_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "model/query_text.h"
#include "query/evaluate.h"
#include "query/pushdown.h"

namespace colonnade::query {
namespace {

bool ReadsOnly(const Expr& expr, const Expr& column) {
  if (expr.kind == Expr::Kind::kColumn) return &expr == &column;
  return !expr.subquery && std::ranges::all_of(expr.arguments, [&column](const ExprPtr& argument) {
    return ReadsOnly(*argument, column);
  });
}

}  // namespace

ExprPtr TableSource::ValueOf(const StoredColumn& column, std::string name) {
  assert(column.kind != StoredColumn::Kind::kAnyMatch);
  const auto [known, is_new] = known_.try_emplace(
      {column.kind, column.position, column.qualifier.text, column.cell.type.kind});
  if (is_new) columns_.emplace(known->second = slots_.New(), column);
  return ColumnExpr({known->second, column.type()}, std::move(name));
}

ExprPtr TableSource::ValueOf(size_t position) {
  return ValueOf({.position = position, .cell = shape().TypeOf(position)},
                 shape().columns()[position].name);
}

std::vector<ExprPtr> TableSource::Key() {
  std::vector<ExprPtr> key;
  for (const size_t position : shape().key()) key.push_back(ValueOf(position));
  return key;
}

// The test has batches of its own, whose one slot holds the value.
ExprPtr TableSource::AnyMatch(size_t position, const Pattern& qualifier, CellType cell,
                              const std::function<ExprPtr(const ExprPtr& value)>& test) {
  const ColumnSelector selector{shape().columns()[position].name, qualifier};
  const ExprPtr value = ColumnExpr({0, cell.type}, ToText(selector));
  const ExprPtr condition = test(value);
  if (!ReadsOnly(*condition, *value)) {
    throw Error(
        Code::kInvalidArgument,
        fmt::format("{} stands for many columns, so it can be tested only against constants",
                    value->name));
  }
  const auto passes = [condition](const Datum& one) {
    Context context;
    RowBatch batch{.size = 1, .columns = {{one}}};
    return Evaluate(*condition, batch, context).front().boolean();
  };
  const Where any(selector.family, qualifier);
  Condition implied =
      PushDown(*condition, [&](Slot /*slot*/) { return Subject{any, cell}; }).condition;
  if (implied == Condition()) implied = any.Exists();
  const Slot slot = slots_.New();
  columns_.emplace(slot,
                   StoredColumn{StoredColumn::Kind::kAnyMatch, position, qualifier, cell, passes,
                                std::make_shared<const Condition>(std::move(implied))});
  return ColumnExpr({slot, {TypeKind::kBoolean}}, ToText(*condition));
}

}  // namespace colonnade::query
