#include "query/order.h"

#include <algorithm>
#include <set>

#include "model/types.h"
#include "query/evaluate.h"

namespace colonnade::query {
namespace {

void AppendSortKey(const OrderKey& how, const Datum& value, std::string& bytes) {
  bytes += value.is_null() == how.nulls_first ? '\0' : '\1';
  if (value.is_null()) return;
  const size_t start = bytes.size();
  AppendOrderedKey(how.value->type.kind, value, bytes);
  for (size_t at = start; how.descending && at < bytes.size(); ++at)
    bytes[at] = static_cast<char>(~bytes[at]);
}

}  // namespace

void BreakTies(std::span<const ExprPtr> values, std::vector<OrderKey>& order) {
  const bool descending = !order.empty() && order.back().descending;
  std::set<Slot> sorted;
  for (const OrderKey& key : order) {
    if (key.value->kind == Expr::Kind::kColumn) sorted.insert(key.value->slot);
  }
  for (const ExprPtr& value : values) {
    if (value->kind != Expr::Kind::kColumn || sorted.insert(value->slot).second)
      order.push_back({value, descending, !descending});
  }
}

std::vector<OrderKey> Reversed(std::vector<OrderKey> order) {
  for (OrderKey& key : order) key = {key.value, !key.descending, !key.nulls_first};
  return order;
}

void OrderEncoder::Load(RowBatch& batch, Context& context) {
  for (size_t at = 0; at < order_.size(); ++at)
    values_[at] = Evaluate(*order_[at].value, batch, context);
}

void OrderEncoder::Encode(size_t row, std::string& bytes) const {
  bytes.clear();
  for (size_t at = 0; at < order_.size(); ++at) AppendSortKey(order_[at], values_[at][row], bytes);
}

std::string OrderEncoder::Encode(std::span<const ExprPtr> constants) const {
  std::string bytes;
  for (size_t at = 0; at < order_.size(); ++at)
    AppendSortKey(order_[at], constants[at]->constant, bytes);
  return bytes;
}

}  // namespace colonnade::query
