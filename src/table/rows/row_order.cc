#include "table/rows/row_order.h"

#include <algorithm>

namespace colonnade {
namespace {

using SortColumns = std::span<const RowRead::SortColumn* const>;
using Kind = StoredColumn::Kind;

// Whether the sort is by the value of that column of the primary key.
bool IsBy(const RowRead::SortColumn& key, size_t position, const TableShape& shape) {
  return key.column.kind == Kind::kValue && key.column.position == position && !key.numeric &&
         key.column.qualifier.text.empty() && key.column.cell == shape.TypeOf(position);
}

// Whether the order goes on as the row key does, as far as either goes.
bool FollowsRowKey(SortColumns rest, const TableShape& shape, size_t fixed_columns) {
  if (rest.front()->column.kind == Kind::kRowKey) return !rest.front()->numeric;
  const std::span<const size_t> free = std::span(shape.key()).subspan(fixed_columns);
  for (size_t part = 0; part < std::min(free.size(), rest.size()); ++part) {
    if (!IsBy(*rest[part], free[part], shape) || rest[part]->descending != rest.front()->descending)
      return false;
  }
  return true;
}

bool IsConstant(const SortKey& key, const Conjuncts& conjuncts) {
  const auto& [family, qualifier] = key.term.column;
  return std::ranges::any_of(conjuncts, [&](const Condition* test) {
    return test->kind == Condition::Kind::kColumn && test->comparison == Comparison::kIn &&
           test->literals.size() == 1 && (key.numeric || !test->literals[0].is_number) &&
           test->column.family == family && test->column.qualifier == Pattern::Exact(qualifier);
  });
}

// Returns the key of the first row that is needed, if the order's values tell it.
std::optional<std::string> FirstRow(const RowRead& read, const TableShape& shape) {
  std::vector<Datum> row(shape.columns().size());
  for (const RowRead::SortColumn& key : read.order) {
    if (!key.from || key.from->is_null() || key.numeric) continue;
    if (key.column.kind == Kind::kRowKey) return std::string(key.from->bytes());
    if (IsBy(key, key.column.position, shape)) row[key.column.position] = *key.from;
  }
  const bool is_whole =
      std::ranges::none_of(shape.key(), [&row](size_t at) { return row[at].is_null(); });
  return is_whole ? std::optional(shape.EncodeKey(row)) : std::nullopt;
}

}  // namespace

std::optional<StoredOrder> StoredOrderOf(const RowRead& read, const TableShape& shape,
                                         const Conjuncts& conjuncts, size_t fixed_columns) {
  std::vector<const RowRead::SortColumn*> wanted;
  for (const RowRead::SortColumn& key : read.order) {
    const auto is_it = [&](size_t position) { return IsBy(key, position, shape); };
    if (std::ranges::none_of(std::span(shape.key()).first(fixed_columns), is_it))
      wanted.push_back(&key);
  }
  StoredOrder order;
  for (SortColumns rest = wanted; !rest.empty(); rest = rest.subspan(1)) {
    const auto& [column, numeric, descending, from] = *rest.front();
    if (FollowsRowKey(rest, shape, fixed_columns)) {
      order.keys.push_back({Term::Row(), false, descending});
      break;
    }
    const Family& family = shape.columns()[column.position];
    if (column.kind != Kind::kValue || family.id == 0 ||
        column.cell.encoding == Encoding::kUnscaled)
      return std::nullopt;
    const SortKey key{Term::Value(family.name, column.qualifier.text),
                      numeric || IsStoredAsNumber(column.cell), descending};
    if (IsConstant(key, conjuncts)) continue;
    if (order.keys.size() == kMaxIndexColumns) return std::nullopt;
    order.keys.push_back(key);
    const bool has_value = from && !from->is_null();
    AppendOrdered(order.from, has_value ? Field(StoredTextOf(column.cell, *from)) : std::nullopt,
                  key);
  }
  if (order.keys.empty()) return order;
  order.keys = EndingWithRow(std::move(order.keys));
  if (const std::optional<std::string> row = FirstRow(read, shape)) {
    AppendOrdered(order.from, *row, order.keys.back());
  } else {
    order.from.clear();
  }
  return order;
}

}  // namespace colonnade
